import type { SendResult } from '@waybill/core/transport'
import type { Channel } from 'amqplib'
import { closeQuietly, type Client } from '../client/client.js'
import { resultOfClose } from '../errors.js'
import { resultOfThrow, STORED, type Publication } from './publisher-channel.js'

/**
 * A channel without confirms, until its first failure. They would add half to the broker's work. One request behind
 * each batch keeps the sender from running ahead of the broker, and shows that the exchange is still there.
 */
export class TransientPublisherChannel {
  private failure: unknown
  private open = true

  constructor(
    private readonly client: Client,
    private readonly channel: Channel,
    private readonly ended: () => void,
  ) {
    channel.on('error', (error) => (this.failure ??= error))
    channel.on('close', () => this.end())
  }

  /** Never rejects. */
  async publish(batch: readonly Publication[]): Promise<SendResult[]> {
    const unwritten = batch.map((parcel) => this.write(parcel))
    try {
      await this.client.request(this.channel.prefetch(0))
      return unwritten.map((result) => result ?? STORED)
    } catch (error) {
      const cause = this.failure ?? (this.client.blockedBy === undefined ? error : this.client.blockage())
      this.end()
      closeQuietly(this.channel)
      return batch.map(({ body }, index) => unwritten[index] ?? resultOfClose(cause, body.length, true))
    }
  }

  private write({ exchange, routingKey, body, properties }: Publication): SendResult | undefined {
    try {
      this.channel.publish(exchange, routingKey, body, properties)
      return undefined
    } catch (cause) {
      return resultOfThrow(cause)
    }
  }

  private end(): void {
    if (this.open) this.ended()
    this.open = false
  }
}
