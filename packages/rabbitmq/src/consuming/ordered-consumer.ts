import { ignore, type Consumer, type Intake } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { ConsumerChannel } from './consumer-channel.js'
import { partitionPrefetch, PARTITIONS_PER_CHANNEL } from '../limits.js'
import { drawPriorities } from './priorities.js'
import { fromAmqp, redeliveriesOf } from '../wire.js'

interface Partition {
  readonly queue: string
  readonly prefetch: number
  readonly priority: number | undefined
}

/** A subscription's partitions, in one group for each AMQP channel. */
export function partitionGroups(queues: readonly string[]): Partition[][] {
  const prefetch = partitionPrefetch(queues.length)
  const priorities = drawPriorities(queues.length)
  const all = queues.map((queue, index) => ({ queue, prefetch, priority: priorities[index] }))
  return Array.from({ length: Math.ceil(all.length / PARTITIONS_PER_CHANNEL) }, (_, group) =>
    all.slice(group * PARTITIONS_PER_CHANNEL, (group + 1) * PARTITIONS_PER_CHANNEL),
  )
}

/**
 * Stands by on each of its partitions. The broker feeds the one consumer with the highest priority, and moves a partition
 * only when its consumer has settled everything or is gone.
 *
 * It never cancels or nacks: either would let later messages of a key pass the ones that it still holds.
 */
export class OrderedConsumer implements Consumer {
  private paused = false

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly partitions: readonly Partition[],
    private readonly intake: Intake,
  ) {}

  async start(): Promise<void> {
    for (const { queue, ...options } of this.partitions) {
      await this.channel.consume(queue, options, (raw) => this.receive(raw))
    }
  }

  pause(): void {
    this.paused = true
  }

  close(): Promise<void> {
    return this.channel.close()
  }

  private receive(raw: ConsumeMessage): void {
    if (this.paused) return
    const tag = raw.fields.deliveryTag
    const { lease } = this.channel
    const ack = (): Promise<void> => this.channel.ack(tag)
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
