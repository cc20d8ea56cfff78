import { TransientBuffer, type Consumer } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import { fromAmqp } from '../wire.js'
import type { ConsumerChannel } from './consumer-channel.js'
import type { ConsumerScope } from './scope.js'

const BUFFER_LIMIT = { messages: 10_000, bytes: 32 * 1024 * 1024 }

/**
 * Takes messages without acknowledgement, so the broker sends them as fast as they come. If the handlers cannot keep
 * up, the oldest are dropped here, where they can be counted.
 */
export class TransientConsumer implements Consumer {
  private readonly buffer: TransientBuffer<{ readonly raw: AmqpMessage; readonly size: number }>
  private consumerTag: string | undefined
  private cancelled: Promise<void> | undefined

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly scope: ConsumerScope,
  ) {
    const options = { limit: BUFFER_LIMIT, clock: scope.clock, signal: channel.lease }
    const { intake, subscription } = scope
    this.buffer = new TransientBuffer(intake, { ...options, decode: ({ raw }) => fromAmqp(raw, subscription.channel) })
  }

  async start(): Promise<void> {
    this.consumerTag = await this.channel.consume(this.scope.subscription.name, { prefetch: 0, noAck: true }, (raw) =>
      this.buffer.add({ raw, size: raw.content.length }),
    )
  }

  pause(): void {
    this.buffer.pause()
    void this.cancel()
  }

  async close(): Promise<void> {
    await this.buffer.close(this.cancel())
    const cutOff = this.consumerTag !== undefined && this.channel.lease.aborted
    if (cutOff) this.scope.intake.gap('its consumer was cut off, so any transient messages on their way to it are lost')
    await this.channel.close()
  }

  /** Resolves after the last delivery. Never rejects. */
  private async cancel(): Promise<void> {
    const { channel, consumerTag } = this
    if (consumerTag === undefined || channel.lease.aborted) return
    await (this.cancelled ??= channel.cancel(consumerTag).catch((error: unknown) => channel.fail(error)))
  }
}
