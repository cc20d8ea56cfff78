import { deferred, ignore, lifetime, type Deferred } from '@waybill/core/transport'
import type { Channel, ConsumeMessage, Message as AmqpMessage } from 'amqplib'
import type { Client } from '../client/client.js'
import { CONSUMERS_PER_CHANNEL } from '../limits.js'
import { Unsettled } from './ack-frames.js'

/** Below that of any real consumer. */
const LOWEST_PRIORITY = -1

/** Each round of acknowledgements is a write to the queue's log, however few it holds. */
const GATHER_MS = 20

/** An AMQP channel on which messages are consumed and settled. What it has not settled goes back when it closes. */
export class ConsumerChannel {
  private readonly unsettled = new Unsettled()
  /** Each has at most one consumer on this channel at a time. */
  private readonly queues = new Set<string>()
  private readonly queuesThatDelivered = new Set<string>()
  private readonly consumerTags = new Set<string>()
  private readonly life: AbortController
  private prefetch = 0
  /** Shared by the acknowledgements that wait for the next round. */
  private round: Deferred<void> | undefined
  private flushing: Promise<void> | undefined
  private gathering: Deferred<void> | undefined
  private acknowledged = false
  private broken = false
  private closed = false

  /** `gathers`: nothing waits for an acknowledgement, so a few may wait for more. */
  static async open(
    client: Client,
    failed: (error: unknown) => void,
    { gathers = false } = {},
  ): Promise<ConsumerChannel> {
    return new ConsumerChannel(client, await client.channel(), failed, gathers)
  }

  private constructor(
    private readonly client: Client,
    private readonly channel: Channel,
    private readonly failed: (error: unknown) => void,
    private readonly gathers: boolean,
  ) {
    this.life = lifetime(client.signal)
    this.lease.addEventListener('abort', () => {
      this.stopGathering()
      for (const consumerTag of this.consumerTags) this.unregister(consumerTag)
    })
    channel.on('error', (error) => this.fail(error))
    channel.on('close', () => {
      this.closed = true
      this.fail(new Error('the connection closed'))
    })
  }

  /** Aborts when the broker may give the unsettled messages to someone else. */
  get lease(): AbortSignal {
    return this.life.signal
  }

  /** Resolves to the consumer's tag. */
  async consume(
    queue: string,
    { prefetch, priority, noAck }: { prefetch: number; priority?: number; noAck?: boolean },
    receive: (message: ConsumeMessage) => void,
  ): Promise<string> {
    this.lease.throwIfAborted()
    this.queues.add(queue)
    if (prefetch !== this.prefetch) await this.client.request(this.channel.prefetch((this.prefetch = prefetch)))
    const onMessage = (message: ConsumeMessage | null): void => {
      if (message === null) {
        this.fail(new Error(`the broker cancelled the consumer: "${queue}" was deleted, or a lease ran out`))
        return
      }
      if (noAck !== true) this.unsettled.add(message.fields.deliveryTag)
      this.queuesThatDelivered.add(queue)
      this.client.watchdog.check()
      if (!this.lease.aborted) receive(message)
    }
    const { consumerTag } = await this.client.request(this.channel.consume(queue, onMessage, { priority, noAck }))
    if (!this.lease.aborted) {
      this.consumerTags.add(consumerTag)
      this.client.consumers.set(consumerTag, queue)
    }
    return consumerTag
  }

  /** Stops a consumer's deliveries. Those that are unsettled stay so. */
  async cancel(consumerTag: string): Promise<void> {
    this.unregister(consumerTag)
    await this.client.request(this.channel.cancel(consumerTag))
  }

  /** Resolves when the broker has read the acknowledgement. */
  ack(tag: number): Promise<void> {
    this.unsettled.finish(tag)
    this.round ??= deferred()
    this.flushing ??= this.flush()
    if (this.unsettled.ripe) this.stopGathering()
    return this.round.promise
  }

  /** Returns a message to its queue. */
  requeue(tag: number): void {
    if (this.lease.aborted) return
    this.channel.nack(tagged(tag), false, true)
    this.unsettled.remove(tag)
  }

  /** For a message that will never be settled. An earlier one must stay open, or a later `ack` would cover it. */
  forget(tag: number): void {
    this.unsettled.remove(tag)
  }

  /** Ends the leases, and tells the owner once. */
  fail(error: unknown): void {
    this.broken = true
    if (this.lease.aborted) return
    this.life.abort(error)
    this.failed(error)
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.life.abort()
    await this.flushing
    if (this.acknowledged && !this.broken) await this.client.request(this.waitForQueues()).catch(ignore)
    if (this.closed) return
    // Only the end of the connection would free the messages of a channel that does not close.
    await this.client.request(this.channel.close()).catch((error: unknown) => this.client.abandon(error))
  }

  private unregister(consumerTag: string): void {
    this.consumerTags.delete(consumerTag)
    this.client.consumers.delete(consumerTag)
  }

  /**
   * `basic.ack` has no reply, but a channel works in order, so the reply to a request behind it stands in for one.
   * What finishes during one such round trip leaves together in the next.
   */
  private async flush(): Promise<void> {
    for (let round = this.round; round !== undefined; round = this.round) {
      await this.gather()
      this.round = undefined
      try {
        for (const { tag, multiple } of this.unsettled.takeFrames()) this.channel.ack(tagged(tag), multiple)
        this.acknowledged = true
        await this.client.request(this.channel.prefetch(this.prefetch))
        round.resolve()
      } catch (error) {
        this.fail(error)
        round.reject(error)
      }
    }
    this.flushing = undefined
  }

  private async gather(): Promise<void> {
    if (this.gathers && !this.unsettled.ripe && !this.lease.aborted) {
      this.gathering = deferred()
      await this.gathering.promise.finally(this.client.clock.after(GATHER_MS, () => this.stopGathering()))
    }
    await new Promise(setImmediate)
  }

  private stopGathering(): void {
    this.gathering?.resolve()
    this.gathering = undefined
  }

  /**
   * The broker's channel holds acknowledgements back while a quorum queue is behind, and drops them if it closes first.
   * For `basic.consume` it waits on the queue's log, so by its reply to the next request the queue has caught up.
   */
  private async waitForQueues(): Promise<void> {
    await this.channel.prefetch(1)
    let consumers = this.queues.size
    for (const queue of [...this.queuesThatDelivered]) {
      const { consumerTag } = await this.channel.consume(queue, ignore, { priority: LOWEST_PRIORITY })
      // Only where room is short: a cancellation returns a message in transit at once, ahead of the older ones.
      // A channel that is so full reads queues with a single active consumer, which deliver nothing to this one.
      if (consumers + 1 < CONSUMERS_PER_CHANNEL) consumers++
      else await this.channel.cancel(consumerTag)
    }
    await this.channel.prefetch(1)
  }
}

/** amqplib reads only the tag, so no message has to stay in memory for its sake. */
function tagged(deliveryTag: number): AmqpMessage {
  return { fields: { deliveryTag } } as AmqpMessage
}
