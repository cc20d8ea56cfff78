import type { Consumer, Intake, Subscription } from '@waybill/core/transport'
import type { Checkpoint } from './checkpoint.js'
import type { Cluster } from './cluster.js'
import { topicOf } from './names.js'
import { Partition, specOf } from './partition.js'
import { Reader } from './reader.js'

const DONE = Promise.resolve()

/**
 * Reads every partition for this process alone. It joins no group and keeps its position in memory, so it leaves
 * nothing on the broker, however the process ends.
 */
export class Broadcasts {
  /** By subscription. They outlast its consumer, so that the next goes on where that one was. */
  private readonly partitions = new Map<string, readonly Partition[]>()

  constructor(private readonly cluster: Cluster) {}

  positionOf({ name }: Subscription): readonly Checkpoint[] | undefined {
    return this.partitions.get(name)?.map(({ ledger }) => ledger)
  }

  async consume(subscription: Subscription, intake: Intake): Promise<Consumer> {
    const { name, channel } = subscription
    const { cluster } = this
    const topic = topicOf(channel)
    const position =
      this.positionOf(subscription) ??
      (await cluster.offsetsAt('end', topic)).map((offset) => ({ offset, finished: [] }))
    const count = await cluster.countPartitions(topic)
    // A partition that was added since holds only what came after the start.
    const partitions = Array.from({ length: count }, (_, partition) => {
      const { offset = 0, finished = [] } = position[partition] ?? {}
      return new Partition(specOf(channel, partition, count), { offset, finished }, cluster.context.clock)
    })
    const reader = new Reader(cluster, { [topic]: count }, intake, { commit: () => DONE, announce: () => DONE })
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
}
