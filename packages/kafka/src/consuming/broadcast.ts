import type { Consumer, Intake, Subscription } from 'waybill/transport'
import { DecompressionBudget } from '../client/index.js'
import type { KafkaContext } from '../context.js'
import { addressPartitionOf, topicOf } from '../topology/names.js'
import type { Checkpoint } from './offsets/checkpoint.js'
import { withFingerprints } from './offsets/initial-fingerprints.js'
import { PartitionReader } from './partition-reader.js'
import { Partition, specOf } from './partition.js'
import { TopicIds } from './topic-ids.js'

const DONE = Promise.resolve()

/**
 * The consumers of broadcast subscriptions. Each reads every partition for this process alone, or on an addressed
 * channel the one that has its messages. It joins no group and keeps its offsets in memory, so it leaves nothing on the
 * broker, however the process ends.
 */
export class BroadcastConsumers {
  /** By subscription. The partitions outlast a consumer, so that the next consumer resumes at their offsets. */
  private readonly partitions = new Map<string, readonly Partition[]>()
  private readonly topicIds = new Map<string, TopicIds>()

  constructor(private readonly context: KafkaContext) {}

  positionOf({ name }: Subscription): readonly Checkpoint[] | undefined {
    return this.partitions.get(name)?.map(({ tracker }) => tracker)
  }

  async consume(subscription: Subscription, intake: Intake): Promise<Consumer> {
    const { name, channel } = subscription
    const { context } = this
    const topic = topicOf(channel)
    const address = channel.addressed ? name : undefined
    const topicIds = this.topicIds.get(name) ?? new TopicIds(context.clock)
    // The id belongs to the position, so a consumer that resumes keeps the id too.
    if (!this.topicIds.has(name)) await topicIds.refresh(context.client, topic)
    const position = this.positionOf(subscription) ?? (await this.endOf(subscription))
    const count = await context.client.metadata.countPartitions(topic)
    const decompressionBudget = new DecompressionBudget(context.settings.maxDecompressedBytes)
    // A partition that was added after the subscription started is read from offset 0, since all its records are new.
    const partitions = Array.from({ length: count }, (_, partition) => {
      const { offset = 0, finished = [], fingerprints = [] } = position[partition] ?? {}
      const spec = { ...specOf(channel, partition, count, intake.acksFirst), address }
      return new Partition(spec, { offset, finished, fingerprints }, context.clock, decompressionBudget)
    })
    const reader = new PartitionReader(context, { [topic]: count }, topicIds, intake, {
      commit: () => DONE,
      registerOwner: () => DONE,
      holdsLease: () => true,
    })
    this.partitions.set(name, partitions)
    this.topicIds.set(name, topicIds)
    reader.started = true
    reader.read(partitions.filter(({ spec }) => reads(subscription, spec.partition)))
    return {
      pause: () => reader.pause(),
      close() {
        reader.life.abort()
        return DONE
      },
    }
  }

  private async endOf(subscription: Subscription): Promise<Checkpoint[]> {
    const topic = topicOf(subscription.channel)
    const ends = await this.context.client.logs.offsetsAt('end', topic)
    return withFingerprints(
      this.context.client,
      topic,
      ends.map((end, partition) => ({ offset: reads(subscription, partition) ? end : 0, finished: [] })),
    )
  }
}

function reads({ channel, name }: Subscription, partition: number): boolean {
  return !channel.addressed || partition === addressPartitionOf(name)
}
