import { hasQueue, keepsCopies, type Subscription } from '../../contracts/channel.js'
import { PauseController } from '../../receiving/subscription/pause-controller.js'
import { sleep } from '../../support/clock.js'
import { statsOn, unfinishedOn } from '../brokers.js'
import type { MigrationContext } from '../context.js'

const CHECK_MS = { least: 1000, most: 30_000 }

/**
 * Opens and closes a subscription's consumer on the old broker after the cut. It is opened again once, so that it takes
 * the waiting messages. A broker that cannot count while it has a consumer gets one only while there is work, since it
 * could otherwise never be shown to be empty.
 */
export class OldConsumer {
  readonly pauses = new PauseController()
  private readonly control = this.pauses.control()
  private wasUsed = true
  /** Whether the consumer was last opened before the cut. Opening takes time, so that may be so after the cut too. */
  private leavesWaiting = false

  constructor(
    private readonly subscription: Subscription,
    private readonly context: MigrationContext,
  ) {}

  /** Call when a consumer is opened. Returns its `Intake.takesWaiting`. */
  open(): boolean {
    if (!hasQueue(this.subscription, 'retry')) return false
    this.leavesWaiting = !this.context.cut.passed
    return !this.leavesWaiting
  }

  /** Call for each delivery, and before a probe is sent. */
  use(): void {
    this.wasUsed = true
    this.control.resume()
  }

  /** Runs until the bus stops. `isBusy` tells whether the process holds a delivery or waits for an answer. Never rejects. */
  async manage(isBusy: () => boolean): Promise<void> {
    const { cut, runtime, signal } = this.context
    if (!keepsCopies(this.subscription) || !(await cut.until(cut.passesAt, signal))) return
    if (this.leavesWaiting) {
      this.control.pause()
      this.control.resume()
    }
    for (let waitMs = CHECK_MS.least; !signal.aborted;) {
      this.wasUsed = false
      await sleep(runtime.clock, waitMs, signal, 'routine')
      try {
        const counts = await (this.control.paused
          ? this.openForWork()
          : this.closeIfIdle(() => !this.wasUsed && !isBusy()))
        waitMs = counts === 'exact' ? Math.min(CHECK_MS.most, 2 * waitMs) : CHECK_MS.least
      } catch {
        // An open consumer reports that the broker is away.
        this.control.resume()
      }
    }
  }

  /** `exact`: the broker has counted all, so the consumer may stay. It may only have been reconnecting, so checks go on. */
  private async closeIfIdle(isIdle: () => boolean): Promise<'exact' | undefined> {
    const { from, runtime } = this.context
    if (!isIdle()) return undefined
    if ((await unfinishedOn(from.link, this.subscription, runtime.clock)) !== undefined) return 'exact'
    const { backlog } = await statsOn(from.link, this.subscription, runtime.clock)
    if (backlog === 0 && isIdle()) this.control.pause()
    return undefined
  }

  private async openForWork(): Promise<undefined> {
    const { from, runtime } = this.context
    const { backlog, delayed = 0 } = await statsOn(from.link, this.subscription, runtime.clock)
    if (backlog !== 0 || delayed > 0) this.control.resume()
  }
}
