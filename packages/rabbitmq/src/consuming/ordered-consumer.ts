import { deliveryWith, ignore, type Consumer } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import { partitionPrefetch } from '../limits.js'
import { fromAmqp, redeliveriesOf } from '../wire.js'
import type { ConsumerChannel } from './consumer-channel.js'
import { drawPriorities } from './priorities.js'
import type { ConsumerScope } from './scope.js'

/** Below `CONSUMERS_PER_CHANNEL`, because a channel needs room for one more consumer while it closes. */
const PARTITIONS_PER_CHANNEL = 8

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
 * Consumes from single-active-consumer queues. The broker feeds only the consumer with the highest priority, and moves a
 * partition only when its consumer has settled everything or is gone.
 *
 * It never cancels or nacks: either would let later messages of a key pass the ones that it still holds.
 */
export class OrderedConsumer implements Consumer {
  private paused = false

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly partitions: readonly Partition[],
    private readonly scope: ConsumerScope,
  ) {}

  async start(): Promise<void> {
    for (const { queue, ...options } of this.partitions) {
      const credit = { left: options.prefetch }
      await this.channel.consume(queue, options, (raw) => this.receive(raw, credit))
    }
  }

  pause(): void {
    this.paused = true
  }

  close(): Promise<void> {
    return this.channel.close()
  }

  /** `credit`: how many more messages the partition may send before it needs an acknowledgement. */
  private receive(raw: AmqpMessage, credit: { left: number }): void {
    if (this.paused) return
    this.scope.intake.deliver(
      deliveryWith({
        message: fromAmqp(raw, this.scope.subscription.channel),
        brokerId: undefined,
        redeliveries: redeliveriesOf(raw),
        blocksKey: --credit.left <= 0,
        lease: this.channel.lease,
        ack: () => {
          credit.left++
          return this.channel.ack(raw)
        },
        release: ignore,
      }),
    )
  }
}
