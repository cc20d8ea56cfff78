import { ignore } from 'waybill/transport'
import type { Client } from './client.js'
import { CONSUMERS_PER_CHANNEL, LOWEST_PRIORITY } from '../limits.js'

/**
 * A quorum queue without a leader reports zeros at once, just as an empty one does. But only a leader accepts a
 * consumer, so this consumes for a moment from queues that have just been counted as empty.
 *
 * A message that arrives in that moment goes back when the channel closes, as it would from a worker that stops.
 */
export class LeaderCheck {
  private client: Promise<Client> | undefined
  private closed = false

  /** It has a connection of its own, because the broker closes one on which a queue without a leader is consumed. */
  constructor(private readonly dial: () => Promise<Client>) {}

  /** Whether each queue accepted a consumer, and delivered nothing. `prefetch` must be the workers', to keep the order. */
  async passes(queues: readonly string[], prefetch: number): Promise<boolean> {
    if (this.closed) return false
    const connecting = (this.client ??= this.connect())
    let deliveries = 0
    try {
      const client = await connecting
      for (let first = 0; first < queues.length; first += CONSUMERS_PER_CHANNEL) {
        // The consumers end with their channel. A cancellation would let later messages pass one that is in transit.
        await client.withChannel(async (channel) => {
          await channel.prefetch(prefetch)
          for (const queue of queues.slice(first, first + CONSUMERS_PER_CHANNEL)) {
            await channel.consume(queue, () => deliveries++, { priority: LOWEST_PRIORITY })
          }
        })
      }
      return deliveries === 0
    } catch {
      // A request that timed out may still start a consumer, which only the end of its connection removes.
      void this.disconnect(connecting)
      return false
    }
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.closed = true
    if (this.client !== undefined) await this.disconnect(this.client)
  }

  private connect(): Promise<Client> {
    const connecting = this.dial()
    connecting.then(({ signal }) => signal.addEventListener('abort', () => this.forget(connecting)), ignore)
    return connecting
  }

  private disconnect(connecting: Promise<Client>): Promise<void> {
    this.forget(connecting)
    return connecting.then((client) => client.close(), ignore)
  }

  private forget(connecting: Promise<Client>): void {
    if (this.client === connecting) this.client = undefined
  }
}
