import { lifetime } from '../../support/async.js'
import type { Clock } from '../../support/clock.js'
import { DropOldestQueue } from './drop-oldest-queue.js'
import type { Delivery, Intake } from '../spi/consumer.js'
import type { ReceivedMessage } from '../spi/message.js'
import { Window } from './window.js'

const REPORT_EVERY_MS = 1000
const DONE = Promise.resolve()

interface BufferOptions<Item> {
  /** How much may wait for a slow handler. Beyond it the oldest are dropped. */
  readonly limit: Intake['window']
  readonly decode: (item: Item) => ReceivedMessage
  readonly clock: Clock
  /** Ends the deliveries' leases. */
  readonly signal: AbortSignal
}

/**
 * Holds transient messages for a broker that sends them as fast as they come and takes none back. It drops the oldest
 * beyond its limit. Every message is either acknowledged or reported through `Intake.gap`.
 */
export class TransientBuffer<Item extends { readonly size: number }> {
  private readonly life: AbortController
  private readonly window: Window
  private readonly backlog: DropOldestQueue<Item>
  private paused = false
  private unsettled = 0
  private dropped = 0
  private cancelReport: (() => void) | undefined

  constructor(
    private readonly intake: Intake,
    private readonly options: BufferOptions<Item>,
  ) {
    this.life = lifetime(options.signal)
    this.life.signal.addEventListener('abort', () => this.cancelReport?.())
    this.window = new Window(intake.window)
    this.backlog = new DropOldestQueue(options.limit)
  }

  /** Delivers the item when the window has room. `size` is its bytes. */
  add(item: Item): void {
    const dropped = this.backlog.push(item)
    this.deliver()
    if (dropped === 0) return
    this.dropped += dropped
    if (this.cancelReport === undefined) this.reportOverflow()
  }

  /** Delivers no more. */
  pause(): void {
    this.paused = true
  }

  /** Ends the leases and reports all that is left. `drained` must resolve when no more can arrive. */
  async close(drained: Promise<unknown>): Promise<void> {
    this.life.abort(new Error('the consumer closed'))
    this.dropped += this.unsettled
    // Report before waiting too, since `stop()` may give up on a silent broker before `drained` resolves.
    this.dropBacklog()
    await drained
    this.dropBacklog()
  }

  private deliver(): void {
    while (!this.paused && !this.life.signal.aborted && this.window.room > 0) {
      const item = this.backlog.shift()
      if (item === undefined) return
      const { size } = item
      this.window.enter(size)
      this.unsettled++
      const delivery: Delivery = {
        message: this.options.decode(item),
        brokerId: undefined,
        lease: this.life.signal,
        ack: () => {
          this.settle(size)
          return DONE
        },
        release: () => {
          this.dropped++
          this.settle(size)
        },
      }
      this.intake.deliver(delivery)
    }
  }

  private settle(size: number): void {
    this.unsettled--
    this.window.leave(size)
    this.deliver()
  }

  private dropBacklog(): void {
    while (this.backlog.shift() !== undefined) this.dropped++
    this.report('its consumer closed')
  }

  private reportOverflow(): void {
    this.cancelReport = undefined
    if (this.dropped === 0 || this.life.signal.aborted) return
    this.cancelReport = this.options.clock.after(REPORT_EVERY_MS, () => this.reportOverflow())
    this.report('the handler is slower than the senders')
  }

  private report(reason: string): void {
    if (this.dropped > 0) this.intake.gap(`${this.dropped} transient messages were dropped, because ${reason}`)
    this.dropped = 0
  }
}
