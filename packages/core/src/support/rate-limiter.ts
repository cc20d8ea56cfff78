import { sleep, type Clock } from './clock.js'
import { Semaphore } from './semaphore.js'

/** Timers fire late, and this much of that may be made up for. The spacing is wider by as much, so the limit holds. */
const MOST_SLACK_MS = 10

interface Caller {
  readonly active: boolean
  readonly cancelSignal: AbortSignal
  /** Such a caller will not do what is limited, so it passes for free. It may become true while it waits. */
  readonly hasExpired: boolean
}

/** Lets at most `messages` pass in any span of `perMs`, evenly spread and in order of asking. */
export class RateLimiter {
  private readonly turn = new Semaphore(1)
  private readonly slackMs: number
  private readonly spacingMs: number
  private nextAt = -Infinity

  constructor(
    { messages, perMs }: { readonly messages: number; readonly perMs: number },
    private readonly clock: Clock,
  ) {
    this.slackMs = Math.min(MOST_SLACK_MS, perMs / 100)
    this.spacingMs = (perMs + this.slackMs) / messages
  }

  /** False if the caller was dismissed, which uses up nothing. */
  async acquire(caller: Caller): Promise<boolean> {
    if (!(await this.turn.acquire(caller))) return false
    const counts = (): boolean => caller.active && !caller.hasExpired
    while (counts() && this.clock.monotonic() < this.nextAt) {
      await sleep(this.clock, Math.ceil(this.nextAt - this.clock.monotonic()), caller.cancelSignal)
    }
    if (counts()) this.nextAt = Math.max(this.nextAt, this.clock.monotonic() - this.slackMs) + this.spacingMs
    this.turn.release()
    return caller.active
  }

  /** Dismisses those that wait and are no longer active. */
  dropInactive(): void {
    this.turn.dropInactive()
  }
}
