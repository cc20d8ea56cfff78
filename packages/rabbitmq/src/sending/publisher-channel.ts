import { deferred, type SendResult } from '@waybill/core/transport'
import { IllegalOperationError, type ConfirmChannel, type Message as AmqpMessage } from 'amqplib'
import { closeQuietly, type Client } from '../client/client.js'
import { resultOfClose } from '../errors.js'
import type { Content } from '../wire.js'

/** A message with its address. */
export interface Publication extends Content {
  readonly exchange: string
  readonly routingKey: string
  /** Whether it goes to one queue with a cap, so that a refusal means that the queue is full. */
  readonly capped: boolean
}

/** The cause of a result for a `mandatory` message that reached no queue. */
export class Unroutable extends Error {}

/** The cause of a result for a message that a queue would not take. */
export class Nacked extends Error {}

export const STORED: SendResult = { status: 'stored' }

/** A channel in confirm mode, until its first failure. */
export class PublisherChannel {
  /** For each batch under way, the messages that came back meanwhile. */
  private readonly returns = new Set<Set<string>>()
  private failure: unknown
  private open = true
  private hadAccess = false

  constructor(
    private readonly client: Client,
    private readonly channel: ConfirmChannel,
    private readonly ended: () => void,
  ) {
    channel.on('error', (error) => (this.failure ??= error))
    // Ahead of amqplib's own listener, which fails the unconfirmed messages.
    channel.prependListener('close', () => this.end(new Error('the connection closed')))
    // The broker confirms a message that it cannot route, but returns it first. A return carries no sequence number.
    channel.on('return', ({ fields, properties }: AmqpMessage) => {
      for (const returned of this.returns) returned.add(returnKey(fields.routingKey, properties.messageId as string))
    })
  }

  /** Never rejects. */
  async publish(batch: readonly Publication[]): Promise<SendResult[]> {
    const results = new Array<SendResult | undefined>(batch.length).fill(undefined)
    const returned = new Set<string>()
    const all = deferred()
    let unsettled = batch.length
    const settle = (index: number, result: SendResult): void => {
      results[index] = result
      if (--unsettled === 0) all.resolve()
    }

    this.returns.add(returned)
    batch.forEach((parcel, index) => {
      const { exchange, routingKey, body, properties } = parcel
      try {
        this.channel.publish(exchange, routingKey, body, properties, (error: unknown) => {
          const cameBack = returned.size > 0 && returned.has(returnKey(routingKey, properties.messageId))
          settle(index, cameBack ? resultOfReturn(parcel) : this.resultOf(error, parcel))
        })
      } catch (cause) {
        settle(index, resultOfThrow(cause))
      }
    })

    let cause: unknown
    try {
      await this.client.request(all.promise)
    } catch (error) {
      cause = this.client.blockedBy === undefined ? error : this.client.blockage()
      // Confirms that never come must not pile up on this channel.
      this.end(cause)
      closeQuietly(this.channel)
    }
    this.returns.delete(returned)
    return results.map((result) => result ?? { status: 'unknown', cause })
  }

  private resultOf(error: unknown, { exchange, routingKey, body, capped }: Publication): SendResult {
    if (error === null) {
      this.hadAccess = true
      return STORED
    }
    if (!this.open) return resultOfClose(this.failure, body.length, this.hadAccess)
    if (capped) return { status: 'full', cause: new Error('the queue is full') }
    // One queue's refusal is enough for a nack, so another group's queue may have the message.
    const queue = exchange === '' ? `the queue "${routingKey}"` : 'a queue'
    return { status: 'unknown', cause: new Nacked(`${queue} refused the message: it is full or unavailable`) }
  }

  private end(cause: unknown): void {
    this.failure ??= cause
    if (this.open) this.ended()
    this.open = false
  }
}

/** Nothing was written: either the channel is closed, or amqplib cannot encode the message. */
export function resultOfThrow(cause: unknown): SendResult {
  return { status: cause instanceof IllegalOperationError ? 'unavailable' : 'refused', cause }
}

function returnKey(routingKey: string, id: string | undefined): string {
  return `${routingKey} ${id ?? ''}`
}

function resultOfReturn({ exchange, routingKey }: Publication): SendResult {
  const text = exchange === '' ? `the queue "${routingKey}" does not exist` : `no queue is bound to "${exchange}"`
  return { status: 'unavailable', cause: new Unroutable(text) }
}
