import { deferred, deliveryWith, unlessAborted, type Consumer, type Deferred, type Intake } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import { fromAmqp, redeliveriesOf } from '../wire.js'
import type { ConsumerChannel } from './consumer-channel.js'
import { existingQueueFilter, type ExistingQueueFilter } from './existing-queue-filter.js'
import { Prefetch } from './prefetch.js'
import type { ConsumerScope } from './scope.js'

const SHRINK_CHECK_MS = 500

/** Shares its queues with other workers. An AMQP consumer's prefetch is fixed, so changing it takes a new consumer. */
export class CompetingConsumer implements Consumer {
  private readonly window: Intake['window']
  private readonly prefetch: Prefetch
  private readonly filter: ExistingQueueFilter | undefined
  private readonly held = { messages: 0, bytes: 0 }
  private halfEmpty: Deferred<void> | undefined
  /** Absent from a cancellation until the next start. */
  private consumerTags: Promise<string[]> | undefined
  private cancelled: Promise<unknown> = Promise.resolve()
  private paused = false
  private cancelShrinkCheck: (() => void) | undefined
  private settledSinceCheck = false

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly queues: readonly string[],
    private readonly scope: ConsumerScope,
  ) {
    const { intake, maxPrefetch = Infinity } = scope
    this.window = {
      bytes: intake.window.bytes,
      get messages() {
        return Math.min(intake.window.messages, maxPrefetch)
      },
    }
    this.prefetch = new Prefetch(this.window)
    this.filter = existingQueueFilter(channel, scope)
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
      const credit = { left: prefetch }
      const receive = (raw: AmqpMessage): void => {
        if (this.filter?.diverts(queue, raw) !== true) this.receive(raw, credit)
      }
      tags.push(await this.channel.consume(queue, { prefetch }, receive))
    }
    return tags
  }

  /** `credit`: how many more messages the queue may send before it needs an acknowledgement. */
  private receive(raw: AmqpMessage, credit: { left: number }): void {
    const bytes = raw.content.length
    const full = this.held.bytes >= this.window.bytes
    if (this.prefetch.observe(bytes) || full) this.resize()
    if (full) {
      this.requeue(raw)
      return
    }
    this.held.messages++
    this.held.bytes += bytes
    this.scope.intake.deliver(
      deliveryWith({
        message: fromAmqp(raw, this.scope.subscription.channel),
        brokerId: undefined,
        redeliveries: redeliveriesOf(raw),
        // `maxPrefetch` can be below a batch's size.
        blocksKey: --credit.left <= 0,
        lease: this.channel.lease,
        ack: () => {
          credit.left++
          this.onSettled(bytes)
          return this.channel.ack(raw)
        },
        release: () => {
          credit.left++
          this.onSettled(bytes)
          this.requeue(raw)
        },
      }),
    )
  }

  private onSettled(bytes: number): void {
    this.held.messages--
    this.held.bytes -= bytes
    this.settledSinceCheck = true
    this.cancelShrinkCheck ??= this.scheduleShrinkCheck()
    if (this.halfEmpty !== undefined && this.isHalfEmpty) this.halfEmpty.resolve()
  }

  /** The window also shrinks while nothing arrives, and the next burst must not get the last burst's prefetch. */
  private scheduleShrinkCheck(): (() => void) | undefined {
    if (this.channel.lease.aborted) return undefined
    return this.scope.clock.after(SHRINK_CHECK_MS, () => {
      this.cancelShrinkCheck = this.settledSinceCheck ? this.scheduleShrinkCheck() : undefined
      this.settledSinceCheck = false
      if (this.prefetch.excessive) this.resize()
    })
  }

  private get isHalfEmpty(): boolean {
    return this.held.messages <= this.window.messages / 2 && this.held.bytes <= this.window.bytes / 2
  }

  /** Waits for the cancellation, or the broker would deliver the message here again at once. */
  private requeue(raw: AmqpMessage): void {
    this.cancelled.then(() => this.channel.requeue(raw)).catch((error: unknown) => this.channel.fail(error))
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
