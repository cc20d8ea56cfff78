import { hasQueue, keepsCopies, type Subscription } from '../../contracts/channel.js'
import { PauseController } from '../../receiving/subscription/pause-controller.js'
import { sleep } from '../../support/clock.js'
import { statsOn, unfinishedOn } from '../brokers.js'
import type { MigrationContext } from '../context.js'

const CHECK_EVERY_MS = 1000

/**
 * Opens and closes a subscription's consumer on the old broker after the cut. It is opened again once, so that it takes
 * the waiting messages. A broker that cannot count while it has a consumer gets one only while there is work, since it
 * could otherwise never be shown to be empty.
 */
export class OldConsumer {
  readonly pauses = new PauseController()
  private readonly control = this.pauses.control()
  private wasUsed = true

  constructor(
    private readonly subscription: Subscription,
    private readonly context: MigrationContext,
  ) {}

  get takesWaiting(): boolean {
    return hasQueue(this.subscription, 'retry') && this.context.cut.passed
  }

  /** Call for each delivery, and before a probe is sent. */
  use(): void {
    this.wasUsed = true
    this.control.resume()
  }

  /** Runs until the bus stops. `isBusy` tells whether the process holds a delivery or waits for an answer. Never rejects. */
  async manage(isBusy: () => boolean): Promise<void> {
    const { cut, runtime, signal } = this.context
    const openedBeforeCut = !cut.passed
    if (!keepsCopies(this.subscription) || !(await cut.until(cut.passesAt, signal))) return
    if (openedBeforeCut && this.takesWaiting) {
      this.control.pause()
      this.control.resume()
    }
    for (let next: 'stop' | undefined; next !== 'stop' && !signal.aborted;) {
      this.wasUsed = false
      await sleep(runtime.clock, CHECK_EVERY_MS, signal, 'routine')
      next = await this.check(() => !this.wasUsed && !isBusy()).catch(() => void this.control.resume())
    }
    this.control.resume()
  }

  /** `stop`: the broker can count beside a consumer. */
  private async check(isIdle: () => boolean): Promise<'stop' | undefined> {
    const { from, runtime } = this.context
    const { paused } = this.control
    if (!paused && !isIdle()) return undefined
    const unfinished = await unfinishedOn(from.link, this.subscription, runtime.clock)
    if (!paused && unfinished !== undefined) return 'stop'
    const work = unfinished ?? (await statsOn(from.link, this.subscription, runtime.clock)).backlog
    if (work === undefined || work > 0) this.control.resume()
    else if (isIdle()) this.control.pause()
    return undefined
  }
}
