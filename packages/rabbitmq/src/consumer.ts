import {
  deferred,
  ignore,
  unlessAborted,
  type Consumer,
  type Deferred,
  type Intake,
  type Subscription,
} from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { Client } from './client.js'
import { Inlet } from './inlet.js'
import { partitionPrefetch } from './limits.js'
import { sourceQueueFor, sourcesOf } from './names.js'
import { Prefetch } from './prefetch.js'
import { drawPriorities } from './priorities.js'
import { fromAmqp, redeliveriesOf } from './wire.js'

export async function consume(client: Client, subscription: Subscription, intake: Intake): Promise<Consumer> {
  const inlet = await Inlet.open(client, (error) => intake.fail(error))
  const consumer = subscription.channel.ordered
    ? new OrderedConsumer(inlet, subscription, intake)
    : new CompetingConsumer(inlet, sourceQueueFor(subscription, undefined), intake)
  try {
    await consumer.start()
    return consumer
  } catch (error) {
    void consumer.close()
    throw error
  }
}

/**
 * Stands by on every partition. The broker feeds the one consumer with the highest priority, and moves a partition
 * only when its consumer has settled everything or is gone.
 *
 * It never cancels or nacks: either would let later messages of a key pass the ones that it still holds.
 */
class OrderedConsumer implements Consumer {
  private paused = false

  constructor(
    private readonly inlet: Inlet,
    private readonly subscription: Subscription,
    private readonly intake: Intake,
  ) {}

  async start(): Promise<void> {
    const sources = sourcesOf(this.subscription)
    const prefetch = partitionPrefetch(sources.length)
    const priorities = drawPriorities(sources.length)
    for (const [partition, { queue }] of sources.entries()) {
      await this.inlet.consume(queue, { prefetch, priority: priorities[partition] }, (raw) => this.receive(raw))
    }
  }

  pause(): void {
    this.paused = true
  }

  close(): Promise<void> {
    return this.inlet.close()
  }

  private receive(raw: ConsumeMessage): void {
    if (this.paused) return
    const tag = raw.fields.deliveryTag
    const { lease } = this.inlet
    const ack = (): Promise<void> => this.inlet.ack(tag)
    this.intake.deliver({
      message: fromAmqp(raw),
      brokerId: undefined,
      redeliveries: redeliveriesOf(raw),
      lease,
      ack,
      release: ignore,
    })
  }
}

/** Shares one queue with other workers. A prefetch is fixed when its consumer starts, so changing it takes a new one. */
class CompetingConsumer implements Consumer {
  private readonly prefetch: Prefetch
  private heldBytes = 0
  private halfEmpty: Deferred<void> | undefined
  /** The tag of the AMQP consumer, unless it has been cancelled. */
  private current: Promise<string> | undefined
  private cancelled: Promise<void> = Promise.resolve()
  private paused = false

  constructor(
    private readonly inlet: Inlet,
    private readonly queue: string,
    private readonly intake: Intake,
  ) {
    this.prefetch = new Prefetch(intake.window)
  }

  async start(): Promise<void> {
    this.current = this.inlet.consume(this.queue, { prefetch: this.prefetch.renew() }, (raw) => this.receive(raw))
    await this.current
  }

  pause(): void {
    this.paused = true
    this.cancel()
  }

  close(): Promise<void> {
    return this.inlet.close()
  }

  private receive(raw: ConsumeMessage): void {
    const tag = raw.fields.deliveryTag
    const bytes = raw.content.length
    const full = this.heldBytes >= this.intake.window.bytes
    if (this.prefetch.observe(bytes) || full) this.resize()
    if (full) {
      this.giveBack(tag)
      return
    }
    this.heldBytes += bytes
    this.intake.deliver({
      message: fromAmqp(raw),
      brokerId: undefined,
      redeliveries: redeliveriesOf(raw),
      lease: this.inlet.lease,
      ack: () => {
        this.leave(bytes)
        return this.inlet.ack(tag)
      },
      release: () => {
        this.leave(bytes)
        this.giveBack(tag)
      },
    })
  }

  private leave(bytes: number): void {
    this.heldBytes -= bytes
    if (this.hasRoom) this.halfEmpty?.resolve()
  }

  private get hasRoom(): boolean {
    return this.heldBytes <= this.intake.window.bytes / 2
  }

  /** Only after the cancellation, or the message would come straight back. */
  private giveBack(tag: number): void {
    this.cancelled.then(() => this.inlet.giveBack(tag)).catch((error: unknown) => this.inlet.fail(error))
  }

  private cancel(): void {
    if (this.current === undefined) return
    this.cancelled = this.current.then((tag) => this.inlet.cancel(tag))
    this.cancelled.catch((error: unknown) => this.inlet.fail(error))
    this.current = undefined
  }

  private resize(): void {
    if (this.current === undefined) return
    this.cancel()
    this.restart().catch((error: unknown) => this.inlet.fail(error))
  }

  private async restart(): Promise<void> {
    await this.cancelled
    if (!this.hasRoom) await unlessAborted((this.halfEmpty = deferred()).promise, this.inlet.lease)
    if (!this.paused && !this.inlet.lease.aborted) await this.start()
  }
}
