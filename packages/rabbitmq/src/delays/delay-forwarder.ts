import { lifetime, sleep } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { ConsumerChannel } from '../consuming/consumer-channel.js'
import { delayQueue } from '../topology/names.js'
import { relay, type RelayScope } from '../consuming/message-mover.js'
import { DELAY_TIERS_MS } from './tiers.js'
import { contentOfDelayed, fromAmqp, leaveAtOf } from '../wire.js'

/** The same in all workers, so that each takes over all that the last one held, in whatever order it went back. */
const PREFETCH_PER_TIER = 32

/**
 * Holds the head of each waiting queue until its stay is over, and then moves it on. One worker at a time does so.
 *
 * The broker could do this with a TTL and a dead-letter exchange. But when the target does not take a message at the
 * first try, as one that is still starting after a restart, the whole queue stands still for three minutes.
 */
export class DelayForwarder {
  private readonly life: AbortController
  private readonly moves = new Set<Promise<void>>()
  private closing: Promise<void> | undefined

  /** The inlet is its own: a tag that stays open for hours would keep others from being acknowledged together. */
  constructor(
    private readonly inlet: ConsumerChannel,
    private readonly scope: RelayScope,
  ) {
    this.life = lifetime(inlet.lease)
  }

  async start(): Promise<void> {
    for (const tierMs of DELAY_TIERS_MS) {
      await this.inlet.consume(delayQueue(this.scope.subscription, tierMs), { prefetch: PREFETCH_PER_TIER }, (raw) => {
        const move = this.move(raw, tierMs).finally(() => this.moves.delete(move))
        this.moves.add(move)
      })
    }
  }

  /** Makes way for another worker at once, however long this one's handlers take to finish. */
  pause(): void {
    void this.close()
  }

  /** Finishes the moves that are under way, which would otherwise be made twice. Never rejects. */
  close(): Promise<void> {
    this.life.abort()
    return (this.closing ??= Promise.all(this.moves).then(() => this.inlet.close()))
  }

  /** Never rejects. */
  private async move(raw: ConsumeMessage, tierMs: number): Promise<void> {
    const { subscription, sender, clock } = this.scope
    const { signal } = this.life
    // The time comes from another machine's clock, which may be ahead.
    const leaveAt = Math.min(leaveAtOf(raw), clock.now() + tierMs)
    while (clock.now() < leaveAt && !signal.aborted) await sleep(clock, leaveAt - clock.now(), signal)

    const { dueAt = 0 } = fromAmqp(raw)
    const store = (): Promise<void> => sender.defer(subscription, contentOfDelayed(raw), dueAt - clock.now())
    await relay(raw, store, { ...this.scope, inlet: this.inlet, signal })
  }
}
