import { sleep, type Consumer } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import type { ConsumerChannel } from '../consuming/consumer-channel.js'
import { MessageMover } from '../consuming/message-mover.js'
import type { ConsumerScope } from '../consuming/scope.js'
import { DELAY_PREFETCH } from '../limits.js'
import { delayQueue } from '../topology/names.js'
import { contentOfDelayed, fromAmqp, leaveAtOf } from '../wire.js'
import { DELAY_TIERS_MS } from './tiers.js'

/**
 * Holds the head of each delay queue until its wait is over, and then moves it on. One worker at a time does so.
 *
 * The broker could do this with a TTL and a dead-letter exchange. But when the target does not take a message at the
 * first try, as one that is still starting after a restart, the whole queue stands still for three minutes.
 */
export class DelayForwarder implements Consumer {
  private readonly mover: MessageMover
  private closing: Promise<void> | undefined

  /** It needs its own channel: a message held for hours would keep later ones from being acknowledged in one frame. */
  constructor(
    private readonly channel: ConsumerChannel,
    private readonly scope: ConsumerScope,
  ) {
    this.mover = new MessageMover(channel, scope)
  }

  async start(): Promise<void> {
    for (const tierMs of DELAY_TIERS_MS) {
      const queue = delayQueue(this.scope.subscription, tierMs)
      await this.channel.consume(queue, { prefetch: DELAY_PREFETCH }, (raw) => void this.forward(raw, tierMs))
    }
  }

  /** Hands the delay queues to another worker at once, however long this worker's handlers take to finish. */
  pause(): void {
    void this.close()
  }

  /** Never rejects. */
  close(): Promise<void> {
    return (this.closing ??= this.mover.close().then(() => this.channel.close()))
  }

  /** Never rejects. */
  private async forward(raw: AmqpMessage, tierMs: number): Promise<void> {
    const { subscription, sender, clock } = this.scope
    const { signal } = this.mover
    // The time to leave comes from another machine's clock, which may be ahead.
    const leaveAt = Math.min(leaveAtOf(raw), clock.now() + tierMs)
    while (clock.now() < leaveAt && !signal.aborted) await sleep(clock, leaveAt - clock.now(), signal)
    const { dueAt = 0 } = fromAmqp(raw)
    this.mover.move(raw, () => sender.defer(subscription, contentOfDelayed(raw), dueAt - clock.now()))
  }
}
