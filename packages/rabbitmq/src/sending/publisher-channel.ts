import { deferred, type SendResult } from 'waybill/transport'
import { IllegalOperationError, type AmqpChannel, type AmqpMessage, type ConfirmChannel } from '../client/amqplib.js'
import { closeQuietly, type Client } from '../client/client.js'
import { resultOfClose } from '../errors.js'
import type { Content } from '../wire.js'

/** A message with its address. */
export interface Publication extends Content {
  readonly exchange: string
  readonly routingKey: string
  /** Whether it goes to one queue with a cap, so that a nack means that the queue is full. */
  readonly capped: boolean
}

/** The cause of a result for a `mandatory` message that reached no queue. */
export class Unroutable extends Error {}

/** The cause of a result for a message that a queue would not take. */
export class Nacked extends Error {}

const STORED: SendResult = { status: 'stored' }

/** An AMQP channel that publishes, until its first failure. */
export class PublisherChannel {
  /** For each batch under way, the messages that the broker has returned meanwhile. */
  private readonly returns = new Set<Set<string>>()
  /** Set once the channel is unusable. */
  private failure: unknown
  private hadAccess = false

  /** Transient messages go without `confirms`, which would add half to the broker's work. */
  static async open(client: Client, confirms: boolean, onEnd: () => void): Promise<PublisherChannel> {
    return new PublisherChannel(client, await (confirms ? client.confirmChannel() : client.channel()), confirms, onEnd)
  }

  private constructor(
    private readonly client: Client,
    private readonly channel: AmqpChannel & Pick<ConfirmChannel, 'publish'>,
    private readonly confirms: boolean,
    private readonly onEnd: () => void,
  ) {
    channel.on('error', (error) => this.end(error))
    channel.on('close', () => this.end(new Error('the connection closed')))
    for (const answer of ['ack', 'nack']) channel.once(answer, () => (this.hadAccess = true))
    // The broker confirms a message that it cannot route, but returns it first. A return carries no sequence number.
    channel.on('return', ({ fields, properties }: AmqpMessage) => {
      for (const returned of this.returns) returned.add(returnKey(fields.routingKey, properties))
    })
  }

  /** Never rejects. */
  async publish(batch: readonly Publication[]): Promise<SendResult[]> {
    const results = new Array<SendResult | undefined>(batch.length).fill(undefined)
    const returned = new Set<string>()
    const confirmed = deferred()
    let unconfirmed = batch.length
    const settle = (index: number, result: SendResult): void => {
      results[index] = result
      if (--unconfirmed === 0) confirmed.resolve()
    }

    this.returns.add(returned)
    batch.forEach((publication, index) => {
      const { exchange, routingKey, body, properties } = publication
      const onConfirm = (error: unknown): void => {
        const wasReturned = returned.size > 0 && returned.has(returnKey(routingKey, properties))
        if (wasReturned) settle(index, resultOfReturn(publication))
        else if (error === null) settle(index, STORED)
        // A nack and a closing channel both give an error. Let the `close` event arrive before telling them apart.
        else queueMicrotask(() => settle(index, this.resultOfError(publication)))
      }
      try {
        this.channel.publish(exchange, routingKey, body, properties, this.confirms ? onConfirm : undefined)
      } catch (cause) {
        // Nothing was written: either the channel is closed, or amqplib cannot encode the message.
        settle(index, { status: cause instanceof IllegalOperationError ? 'unavailable' : 'refused', cause })
      }
    })

    try {
      // Without confirms, a request behind the batch paces the sender and shows that the exchange still exists.
      await this.client.request<unknown>(this.confirms ? confirmed.promise : this.channel.prefetch(0))
      return results.map((result) => result ?? STORED)
    } catch (error) {
      // Close the channel, so that confirms which never come do not pile up on it.
      this.end(this.client.blocked ?? error)
      closeQuietly(this.channel)
      return batch.map(({ body }, index) => results[index] ?? resultOfClose(this.failure, body.length, true))
    } finally {
      this.returns.delete(returned)
    }
  }

  private resultOfError({ exchange, routingKey, body, capped }: Publication): SendResult {
    if (this.failure !== undefined) return resultOfClose(this.failure, body.length, this.hadAccess)
    if (capped) return { status: 'full', cause: new Error('the queue is full') }
    // One queue's refusal is enough for a nack, so another group's queue may have the message.
    const queue = exchange === '' ? `the queue "${routingKey}"` : 'a queue'
    return { status: 'unknown', cause: new Nacked(`${queue} refused the message: it is full or unavailable`) }
  }

  private end(cause: unknown): void {
    if (this.failure === undefined) this.onEnd()
    this.failure ??= cause
  }
}

/** Two types of a channel may share an id. */
function returnKey(routingKey: string, { type, messageId }: { type?: unknown; messageId?: unknown }): string {
  return JSON.stringify([routingKey, type, messageId])
}

function resultOfReturn({ exchange, routingKey }: Publication): SendResult {
  const text = exchange === '' ? `the queue "${routingKey}" does not exist` : `no queue is bound to "${exchange}"`
  return { status: 'unavailable', cause: new Unroutable(text) }
}
