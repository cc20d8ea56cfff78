import { Batcher, ignore, lifetime } from 'waybill/transport'
import type { AmqpChannel, AmqpMessage } from '../client/amqplib.js'
import type { Client } from '../client/client.js'
import { CONSUMERS_PER_CHANNEL, LOWEST_PRIORITY } from '../limits.js'
import { takeAckFrames } from './ack-frames.js'

/** An AMQP channel on which messages are consumed and settled. The broker requeues the unsettled ones when it closes. */
export class ConsumerChannel {
  /** The delivery tags that the broker still waits for, in ascending order. */
  private readonly unsettled = new Set<number>()
  private readonly acks: Batcher<AmqpMessage>
  /** The queues consumed so far. Each has at most one consumer on this channel at a time. */
  private readonly queues = new Set<string>()
  private readonly queuesThatDelivered = new Set<string>()
  private readonly consumerTags = new Set<string>()
  private readonly life: AbortController
  private prefetch = 0
  private lastStall: number | undefined
  /** Pending from the first delivery after a stall until the broker has answered. Never rejects. */
  private stallCheck: Promise<void> | undefined
  private hasAcknowledged = false
  private failed = false
  private closed = false

  /** An acknowledgement waits up to `lingerMs` for others to share its batch. */
  static async open(client: Client, onFailure: (error: unknown) => void, lingerMs = 0): Promise<ConsumerChannel> {
    return new ConsumerChannel(client, await client.channel(), onFailure, lingerMs)
  }

  private constructor(
    private readonly client: Client,
    private readonly channel: AmqpChannel,
    private readonly onFailure: (error: unknown) => void,
    lingerMs: number,
  ) {
    this.life = lifetime(client.signal)
    this.lastStall = client.watchdog.check()
    // The broker sends no more than the prefetch until it gets acknowledgements, so a ninth of them never waits.
    const until = (count: number): boolean => 9 * count >= this.unsettled.size || this.lease.aborted
    const linger = { clock: client.clock, ms: lingerMs, until }
    this.acks = new Batcher((batch) => this.sendAcks(batch), { inFlight: 1, linger })
    this.lease.addEventListener('abort', () => {
      void this.acks.flush()
      for (const consumerTag of this.consumerTags) this.unregister(consumerTag)
    })
    const onClosed = (error: unknown = new Error('the connection closed')): void => {
      this.closed = true
      this.fail(error)
    }
    channel.on('error', onClosed)
    channel.on('close', onClosed)
  }

  /** Aborts when the broker may give the unsettled messages to someone else. */
  get lease(): AbortSignal {
    return this.life.signal
  }

  /** Resolves to the consumer's tag. */
  async consume(
    queue: string,
    { prefetch, priority, noAck }: { prefetch: number; priority?: number; noAck?: boolean },
    receive: (message: AmqpMessage) => void,
  ): Promise<string> {
    this.lease.throwIfAborted()
    this.queues.add(queue)
    if (prefetch !== this.prefetch) await this.client.request(this.channel.prefetch((this.prefetch = prefetch)))
    const onMessage = (message: AmqpMessage | null): void => {
      if (message === null) {
        this.fail(new Error(`the broker cancelled the consumer: "${queue}" was deleted, or a lease ran out`))
        return
      }
      if (noAck !== true) this.unsettled.add(message.fields.deliveryTag)
      this.queuesThatDelivered.add(queue)
      this.deliver(message, receive)
    }
    const { consumerTag } = await this.client.request(this.channel.consume(queue, onMessage, { priority, noAck }))
    if (!this.lease.aborted) {
      this.consumerTags.add(consumerTag)
      this.client.consumers.set(consumerTag, queue)
    }
    return consumerTag
  }

  /** Resolves after the consumer's last delivery. Its unsettled messages stay unsettled. */
  async cancel(consumerTag: string): Promise<void> {
    this.unregister(consumerTag)
    await this.client.request(this.channel.cancel(consumerTag).then(() => this.stallCheck))
  }

  /** Resolves when the broker has read the acknowledgement. */
  ack(message: AmqpMessage): Promise<void> {
    return this.acks.add(message)
  }

  requeue(message: AmqpMessage): void {
    if (this.lease.aborted) return
    this.channel.nack(message, false, true)
    this.forget(message)
  }

  /** Stops tracking a message. If it is unsettled, an earlier one must stay tracked, or a later `ack` would cover it. */
  forget(message: AmqpMessage): void {
    this.unsettled.delete(message.fields.deliveryTag)
  }

  /** Ends the leases, and calls `onFailure` once. */
  fail(error: unknown): void {
    this.failed = true
    if (this.lease.aborted) return
    this.life.abort(error)
    this.onFailure(error)
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.life.abort()
    await this.acks.flush()
    if (this.hasAcknowledged && !this.failed) await this.client.request(this.waitForQueues()).catch(ignore)
    if (this.closed) return
    // If the channel does not close, only the end of the connection frees its messages.
    await this.client.request(this.channel.close()).catch((error: unknown) => this.client.abandon(error))
  }

  /**
   * After a stall, the socket may hold messages that the broker has since given to another worker. Deliveries then
   * wait, in order, for the reply to a new request. If the broker has closed the connection, the lease ends instead.
   */
  private deliver(message: AmqpMessage, receive: (message: AmqpMessage) => void): void {
    const stall = this.client.watchdog.check()
    if (this.lease.aborted) return
    if (stall !== this.lastStall) {
      this.lastStall = stall
      const check = this.channel.prefetch(this.prefetch).then(
        () => {
          if (this.stallCheck === check) this.stallCheck = undefined
        },
        (error: unknown) => this.fail(error),
      )
      this.stallCheck = check
    }
    const receiveLate = (): void => {
      this.client.watchdog.check()
      if (!this.lease.aborted) receive(message)
    }
    if (this.stallCheck === undefined) receive(message)
    else this.stallCheck.then(receiveLate).catch((error: unknown) => this.fail(error))
  }

  private unregister(consumerTag: string): void {
    this.consumerTags.delete(consumerTag)
    this.client.consumers.delete(consumerTag)
  }

  /** `basic.ack` has no reply. But a channel works in order, so the reply to a later request confirms it. */
  private async sendAcks(batch: readonly AmqpMessage[]): Promise<void> {
    try {
      // The broker answers a frame on a closed channel by closing the whole connection.
      if (this.closed) throw this.lease.reason
      for (const { message, multiple } of takeAckFrames(this.unsettled, batch)) this.channel.ack(message, multiple)
      this.hasAcknowledged = true
      await this.client.request(this.channel.prefetch(this.prefetch))
    } catch (error) {
      this.fail(error)
      throw error
    }
  }

  /**
   * The broker's channel holds acknowledgements back while a quorum queue is behind, and drops them if it closes first.
   * A `basic.consume` makes it wait for the queue's log, so by the reply to the next request the queue has caught up.
   */
  private async waitForQueues(): Promise<void> {
    await this.channel.prefetch(1)
    let consumers = this.queues.size
    for (const queue of [...this.queuesThatDelivered]) {
      const { consumerTag } = await this.channel.consume(queue, ignore, { priority: LOWEST_PRIORITY })
      // Cancel only near the limit on consumers, since that requeues a message in transit ahead of the older ones.
      // A channel with so many consumers reads single-active-consumer queues, which deliver nothing to this one.
      if (consumers + 1 < CONSUMERS_PER_CHANNEL) consumers++
      else await this.channel.cancel(consumerTag)
    }
    await this.channel.prefetch(1)
  }
}
