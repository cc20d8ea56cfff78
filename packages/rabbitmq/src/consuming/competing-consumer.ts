import { deferred, unlessAborted, type Clock, type Consumer, type Deferred, type Intake } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { Customs } from './existing-queue-filter.js'
import type { Inlet } from './consumer-channel.js'
import { Prefetch } from './prefetch.js'
import { fromAmqp, redeliveriesOf } from '../wire.js'

const REVIEW_MS = 500

/** Shares its queues with other workers. A prefetch is fixed when its consumer starts, so changing it takes a new one. */
export class CompetingConsumer implements Consumer {
  private readonly prefetch: Prefetch
  private readonly held = { messages: 0, bytes: 0 }
  private halfEmpty: Deferred<void> | undefined
  /** The tags of the AMQP consumers, unless they have been cancelled. */
  private current: Promise<string[]> | undefined
  private cancelled: Promise<unknown> = Promise.resolve()
  private paused = false
  private cancelReview: (() => void) | undefined
  private settledSinceReview = false

  constructor(
    private readonly inlet: Inlet,
    private readonly queues: readonly string[],
    private readonly intake: Intake,
    private readonly clock: Clock,
    private readonly customs: Customs | undefined,
  ) {
    this.prefetch = new Prefetch(intake.window)
    inlet.lease.addEventListener('abort', () => this.cancelReview?.())
  }

  async start(): Promise<void> {
    await (this.current = this.consumeAll(Math.ceil(this.prefetch.renew() / this.queues.length)))
  }

  pause(): void {
    this.paused = true
    this.cancel()
  }

  async close(): Promise<void> {
    if (this.customs !== undefined) await this.customs.close()
    await this.inlet.close()
  }

  private async consumeAll(prefetch: number): Promise<string[]> {
    const tags: string[] = []
    for (const queue of this.queues) {
      const receive = (raw: ConsumeMessage): void => {
        if (this.customs?.diverts(queue, raw) !== true) this.receive(raw)
      }
      tags.push(await this.inlet.consume(queue, { prefetch }, receive))
    }
    return tags
  }

  private receive(raw: ConsumeMessage): void {
    const tag = raw.fields.deliveryTag
    const bytes = raw.content.length
    const full = this.held.bytes >= this.intake.window.bytes
    if (this.prefetch.observe(bytes) || full) this.resize()
    if (full) {
      this.giveBack(tag)
      return
    }
    this.held.messages++
    this.held.bytes += bytes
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
    this.held.messages--
    this.held.bytes -= bytes
    this.settledSinceReview = true
    this.cancelReview ??= this.reviewLater()
    if (this.halfEmpty !== undefined && this.hasRoom) this.halfEmpty.resolve()
  }

  /** The window also shrinks when nothing arrives, and the next burst must not find the prefetch of the last. */
  private reviewLater(): (() => void) | undefined {
    if (this.inlet.lease.aborted) return undefined
    return this.clock.after(REVIEW_MS, () => {
      this.cancelReview = this.settledSinceReview ? this.reviewLater() : undefined
      this.settledSinceReview = false
      if (this.prefetch.excessive) this.resize()
    })
  }

  private get hasRoom(): boolean {
    const { messages, bytes } = this.intake.window
    return this.held.messages <= messages / 2 && this.held.bytes <= bytes / 2
  }

  /** Only after the cancellation, or the message would come straight back. */
  private giveBack(tag: number): void {
    this.cancelled.then(() => this.inlet.giveBack(tag)).catch((error: unknown) => this.inlet.fail(error))
  }

  private cancel(): void {
    if (this.current === undefined) return
    this.cancelled = this.current.then((tags) => Promise.all(tags.map((tag) => this.inlet.cancel(tag))))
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
    this.halfEmpty = undefined
    if (!this.paused && !this.inlet.lease.aborted) await this.start()
  }
}
