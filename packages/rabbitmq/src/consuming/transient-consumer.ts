import { TransientBuffer, type Clock, type Consumer, type Intake } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { ConsumerChannel } from './consumer-channel.js'
import { fromAmqp } from '../wire.js'

const BACKLOG = { messages: 10_000, bytes: 32 * 1024 * 1024 }

/**
 * Takes messages without acknowledgement, so the broker sends them as fast as they come. The oldest of those that the
 * handlers cannot keep up with are dropped here, where they can be counted: a queue drops in silence.
 */
export class TransientConsumer implements Consumer {
  private readonly buffer: TransientBuffer<{ readonly raw: ConsumeMessage; readonly size: number }>
  private tag: string | undefined
  private cancelled: Promise<void> | undefined

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly queue: string,
    private readonly intake: Intake,
    clock: Clock,
  ) {
    const signal = channel.lease
    this.buffer = new TransientBuffer(intake, { limit: BACKLOG, decode: ({ raw }) => fromAmqp(raw), clock, signal })
  }

  async start(): Promise<void> {
    this.tag = await this.channel.consume(this.queue, { prefetch: 0, noAck: true }, (raw) =>
      this.buffer.add({ raw, size: raw.content.length }),
    )
  }

  pause(): void {
    this.buffer.pause()
    void this.cancel()
  }

  async close(): Promise<void> {
    await this.buffer.close(this.cancel())
    const cutOff = this.tag !== undefined && this.channel.lease.aborted
    if (cutOff) this.intake.gap('its consumer was cut off, so any transient messages on their way to it are lost')
    await this.channel.close()
  }

  /** The broker answers after its last delivery. Never rejects. */
  private async cancel(): Promise<void> {
    if (this.tag === undefined || this.channel.lease.aborted) return
    await (this.cancelled ??= this.channel.cancel(this.tag).catch((error: unknown) => this.channel.fail(error)))
  }
}
