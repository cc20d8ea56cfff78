import { deferred, unlessAborted, type Clock, type Consumer, type Deferred, type Intake } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { ExistingQueueFilter } from './existing-queue-filter.js'
import type { ConsumerChannel } from './consumer-channel.js'
import { Prefetch } from './prefetch.js'
import { fromAmqp, redeliveriesOf } from '../wire.js'

const SHRINK_CHECK_MS = 500

/** Shares its queues with other workers. A prefetch is fixed when its consumer starts, so changing it takes a new one. */
export class CompetingConsumer implements Consumer {
  private readonly prefetch: Prefetch
  private readonly held = { messages: 0, bytes: 0 }
  private halfEmpty: Deferred<void> | undefined
  /** The tags of the AMQP consumers, unless they have been cancelled. */
  private consumerTags: Promise<string[]> | undefined
  private cancelled: Promise<unknown> = Promise.resolve()
  private paused = false
  private cancelShrinkCheck: (() => void) | undefined
  private settledSinceCheck = false

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly queues: readonly string[],
    private readonly intake: Intake,
    private readonly clock: Clock,
    private readonly filter: ExistingQueueFilter | undefined,
  ) {
    this.prefetch = new Prefetch(intake.window)
    channel.lease.addEventListener('abort', () => this.cancelShrinkCheck?.())
  }

  async start(): Promise<void> {
    await (this.consumerTags = this.consumeAll(Math.ceil(this.prefetch.renew() / this.queues.length)))
  }

  pause(): void {
    this.paused = true
    this.cancel()
  }

  async close(): Promise<void> {
    if (this.filter !== undefined) await this.filter.close()
    await this.channel.close()
  }

  private async consumeAll(prefetch: number): Promise<string[]> {
    const tags: string[] = []
    for (const queue of this.queues) {
      const receive = (raw: ConsumeMessage): void => {
        if (this.filter?.diverts(queue, raw) !== true) this.receive(raw)
      }
      tags.push(await this.channel.consume(queue, { prefetch }, receive))
    }
    return tags
  }

  private receive(raw: ConsumeMessage): void {
    const tag = raw.fields.deliveryTag
    const bytes = raw.content.length
    const full = this.held.bytes >= this.intake.window.bytes
    if (this.prefetch.observe(bytes) || full) this.resize()
    if (full) {
      this.requeue(tag)
      return
    }
    this.held.messages++
    this.held.bytes += bytes
    this.intake.deliver({
      message: fromAmqp(raw),
      brokerId: undefined,
      redeliveries: redeliveriesOf(raw),
      lease: this.channel.lease,
      ack: () => {
        this.onSettled(bytes)
        return this.channel.ack(tag)
      },
      release: () => {
        this.onSettled(bytes)
        this.requeue(tag)
      },
    })
  }

  private onSettled(bytes: number): void {
    this.held.messages--
    this.held.bytes -= bytes
    this.settledSinceCheck = true
    this.cancelShrinkCheck ??= this.scheduleShrinkCheck()
    if (this.halfEmpty !== undefined && this.isHalfEmpty) this.halfEmpty.resolve()
  }

  /** The window also shrinks when nothing arrives, and the next burst must not find the prefetch of the last. */
  private scheduleShrinkCheck(): (() => void) | undefined {
    if (this.channel.lease.aborted) return undefined
    return this.clock.after(SHRINK_CHECK_MS, () => {
      this.cancelShrinkCheck = this.settledSinceCheck ? this.scheduleShrinkCheck() : undefined
      this.settledSinceCheck = false
      if (this.prefetch.excessive) this.resize()
    })
  }

  private get isHalfEmpty(): boolean {
    const { messages, bytes } = this.intake.window
    return this.held.messages <= messages / 2 && this.held.bytes <= bytes / 2
  }

  /** Only after the cancellation, or the message would come straight back. */
  private requeue(tag: number): void {
    this.cancelled.then(() => this.channel.requeue(tag)).catch((error: unknown) => this.channel.fail(error))
  }

  private cancel(): void {
    if (this.consumerTags === undefined) return
    this.cancelled = this.consumerTags.then((tags) => Promise.all(tags.map((tag) => this.channel.cancel(tag))))
    this.cancelled.catch((error: unknown) => this.channel.fail(error))
    this.consumerTags = undefined
  }

  private resize(): void {
    if (this.consumerTags === undefined) return
    this.cancel()
    this.restart().catch((error: unknown) => this.channel.fail(error))
  }

  private async restart(): Promise<void> {
    await this.cancelled
    if (!this.isHalfEmpty) await unlessAborted((this.halfEmpty = deferred()).promise, this.channel.lease)
    this.halfEmpty = undefined
    if (!this.paused && !this.channel.lease.aborted) await this.start()
  }
}
