import type { Consumer, Intake, Subscription } from '@waybill/core/transport'
import type { Checkpoint } from './offsets/checkpoint.js'
import type { Cluster } from '../client/cluster/cluster.js'
import { withFingerprints } from '../client/fetching/divergence.js'
import { topicOf } from '../topology/names.js'
import { DecompressionBudget } from '../client/fetching/decompression-budget.js'
import { Partition, specOf } from './partition.js'
import { PartitionReader } from './partition-reader.js'

const DONE = Promise.resolve()

/**
 * Reads every partition for this process alone. It joins no group and keeps its position in memory, so it leaves
 * nothing on the broker, however the process ends.
 */
export class BroadcastConsumers {
  /** By subscription. They outlast its consumer, so that the next goes on where that one was. */
  private readonly partitions = new Map<string, readonly Partition[]>()

  constructor(private readonly cluster: Cluster) {}

  positionOf({ name }: Subscription): readonly Checkpoint[] | undefined {
    return this.partitions.get(name)?.map(({ tracker }) => tracker)
  }

  async consume(subscription: Subscription, intake: Intake): Promise<Consumer> {
    const { name, channel } = subscription
    const { cluster } = this
    const topic = topicOf(channel)
    const position = this.positionOf(subscription) ?? (await this.endOf(topic))
    const count = await cluster.countPartitions(topic)
    const decompressionBudget = new DecompressionBudget(cluster.settings.maxDecompressedBytes)
    // A partition that was added since holds only what came after the start.
    const partitions = Array.from({ length: count }, (_, partition) => {
      const { offset = 0, finished = [], fingerprints = [] } = position[partition] ?? {}
      const spec = specOf(channel, partition, count, intake.acksFirst)
      return new Partition(spec, { offset, finished, fingerprints }, cluster.context.clock, decompressionBudget)
    })
    const reader: PartitionReader = new PartitionReader(cluster, { [topic]: count }, intake, {
      commit: () => DONE,
      registerOwner: () => DONE,
      report: (source, error) => reader.report(source, error),
    })
    this.partitions.set(name, partitions)
    reader.started = true
    reader.read(partitions)
    return {
      pause: () => reader.pause(),
      close() {
        reader.life.abort()
        return DONE
      },
    }
  }

  private async endOf(topic: string): Promise<Checkpoint[]> {
    const ends = await this.cluster.offsetsAt('end', topic)
    return withFingerprints(
      this.cluster,
      topic,
      ends.map((offset) => ({ offset, finished: [] })),
    )
  }
}
