import { ignore, lifetime, Window, type Clock, type Intake } from 'waybill/transport'

/** The share of the window that one pull asks for. The next pull is under way while handlers work through the last. */
const PULL_SHARE = 0.5

/** For how long a pull waits for its whole share, which stuck keys and slow handlers may never free. */
const FULL_PULL_WAIT_MS = 250

/**
 * It waits no further once nothing has been settled for this long. A batch handler settles many messages at once, and
 * then none until the window has filled its next batch.
 */
const QUIET_MS = 10

/** Counts what a consumer holds, and tells its pull loops when to pull and how much. */
export class PullWindow {
  private readonly whole: Window
  private readonly forFullPull: Window

  constructor(
    private readonly limit: Intake['window'],
    private readonly clock: Clock,
  ) {
    this.whole = new Window(limit)
    this.forFullPull = new Window(limit, PULL_SHARE)
  }

  /** Whether a pull may take its whole share now. */
  get hasRoomForFullPull(): boolean {
    return this.forFullPull.room > 0
  }

  /** The most that one pull may ask for now. */
  get messages(): number {
    return Math.max(0, Math.min(this.whole.room, Math.ceil(this.limit.messages * PULL_SHARE)))
  }

  get bytes(): number {
    return Math.ceil(this.limit.bytes / 4)
  }

  enter(bytes: number): void {
    this.whole.enter(bytes)
    this.forFullPull.enter(bytes)
  }

  leave(bytes: number): void {
    this.whole.leave(bytes)
    this.forFullPull.leave(bytes)
  }

  /** Resolves when a full pull fits, when a smaller one has fitted for a while or stopped growing, or when `signal` aborts. */
  async wait(signal: AbortSignal): Promise<void> {
    await this.whole.waitForRoom(signal)
    const timeLimit = lifetime(signal)
    // Abort with a reason, since the default reason costs a stack trace.
    const end = (): void => timeLimit.abort('over')
    const deadline = this.clock.monotonic() + FULL_PULL_WAIT_MS
    let cancel = ignore
    const watch = (room: number): void => {
      cancel = this.clock.after(QUIET_MS, () => {
        if (this.whole.room > room && this.clock.monotonic() < deadline) watch(this.whole.room)
        else end()
      })
    }
    watch(this.whole.room)
    await this.forFullPull.waitForRoom(timeLimit.signal)
    cancel()
    end()
  }
}
