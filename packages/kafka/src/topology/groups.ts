import { lifetime, WaybillError, type Inspection, type Position, type Subscription } from '@waybill/core/transport'
import {
  decodeCheckpoint,
  encodeCheckpoint,
  rewound,
  UNREAD,
  type Checkpoint,
} from '../consuming/offsets/checkpoint.js'
import type { Cluster } from '../client/cluster/cluster.js'
import { withFingerprints } from '../client/fetching/divergence.js'
import { throwOnError, Code, ignoreCodes, hasCode } from '../client/errors.js'
import { deadTopicOf, groupOf, isForeign, legacyGroupOf, topicOf, waitTopicOf } from './names.js'
import { startOf, type GroupResource } from './plan.js'
import type { Broker } from '../client/protocol/broker.js'
import { topicExists } from './topics.js'

/**
 * Kafka forgets a group that has been empty for a week. On Waybill's own topic, a group that was set up then counts as
 * present, and its consumers start at the oldest record.
 */
export async function inspectGroup(cluster: Cluster, { subscription }: GroupResource): Promise<Inspection> {
  const resumes = !isForeign(subscription.channel) && (await hasRun(cluster, subscription))
  return { state: resumes || (await positionOf(cluster, subscription)).size > 0 ? 'present' : 'missing' }
}

/** A subscription's topics are created after its position. A command's wait topic is its senders' too. */
async function hasRun(cluster: Cluster, subscription: Subscription): Promise<boolean> {
  if (await topicExists(cluster, deadTopicOf(subscription))) return true
  return subscription.channel.kind === 'event' && topicExists(cluster, waitTopicOf(subscription))
}

export async function createGroup(cluster: Cluster, { subscription }: GroupResource): Promise<void> {
  const offsets = await firstOffsets(cluster, subscription)
  // In this order, the offsets above are from before any other process stored its own, so they skip nothing.
  if ((await positionOf(cluster, subscription)).size > 0) return
  if (offsets === undefined) throw unknownStart(subscription)
  const checkpoints = offsets.map((offset) => ({ offset, finished: [] }))
  // If the group has members, they have done all this.
  await moveGroup(cluster, subscription, new Map([[topicOf(subscription.channel), checkpoints]]))
}

/** `undefined`: on someone else's topic, any choice could repeat or skip records. */
async function firstOffsets(cluster: Cluster, subscription: Subscription): Promise<number[] | undefined> {
  const { channel, from } = subscription
  const topic = topicOf(channel)
  if (channel.kind === 'event' || channel.transient) {
    const lost = from === undefined && isForeign(channel) && (await hasRun(cluster, subscription))
    return lost ? undefined : cluster.offsetsAt(startOf(subscription), topic)
  }
  const oldest = await cluster.offsetsAt('beginning', topic)
  // What retention has taken from Waybill's own topic was meant for this group, which must hear of the gap.
  if (!isForeign(channel)) return oldest.fill(0)
  if (legacyGroupOf(subscription) === false) return oldest
  const ends = await cluster.offsetsAt('end', topic)
  return ends.every((end, partition) => end === oldest[partition]) ? oldest : undefined
}

function unknownStart({ channel, group }: Subscription): WaybillError {
  const problem =
    group === undefined
      ? `holds records, and "${channel.contract}" does not say which are handled. Give its kafkaTopic the ` +
        'consumerGroup that has handled them, or `consumerGroup: false` to handle them all.'
      : `has no position for the group "${group}" of "${channel.contract}", which was set up before. Either its ` +
        'kafkaTopic has changed, or Kafka has forgotten it. Restore the contract, or say where to start with `from`.'
  return new WaybillError('TOPOLOGY_CONFLICT', `The Kafka topic ${topicOf(channel)} ${problem}`)
}

/** One commit, in which no partition moves forward, so it skips nothing however much of it is stored. */
export async function rewindGroup(
  cluster: Cluster,
  subscription: Subscription,
  to: Position,
): Promise<'done' | 'active'> {
  const targets = await cluster.offsetsAt(to, topicOf(subscription.channel))
  const position = await positionOf(cluster, subscription)
  const checkpoints = targets.map((target, partition) => rewound(position.get(partition) ?? UNREAD, target))
  return moveGroup(cluster, subscription, new Map([[topicOf(subscription.channel), checkpoints]]))
}

export async function deleteGroup(cluster: Cluster, { name }: GroupResource): Promise<void> {
  const remove = async (broker: Broker): Promise<void> => {
    for (const { errorCode } of (await broker.deleteGroups([name])).results) throwOnError(errorCode, `group ${name}`)
  }
  await cluster
    .retry(
      () => requestCoordinator(cluster, name, remove),
      (error) => hasCode(error, Code.NON_EMPTY_GROUP),
    )
    .catch(ignoreCodes(Code.GROUP_ID_NOT_FOUND))
}

/** Commits a position in each partition of these topics. A group that has members takes no commit from outside. */
export async function moveGroup(
  cluster: Cluster,
  subscription: Subscription,
  positions: ReadonlyMap<string, readonly Checkpoint[]>,
): Promise<'done' | 'active'> {
  const groupId = groupOf(subscription)
  const topics = await Promise.all(
    [...positions].map(async ([topic, checkpoints]) => ({
      topic,
      partitions: (await withFingerprints(cluster, topic, checkpoints)).map((checkpoint, partition) => ({
        partition,
        offset: checkpoint.offset,
        metadata: encodeCheckpoint(checkpoint),
      })),
    })),
  )
  const request = { groupId, memberId: '', groupGenerationId: -1, topics }
  const answer = await requestCoordinator(cluster, groupId, (broker) => broker.offsetCommit(request)).catch(
    ignoreCodes(Code.UNKNOWN_MEMBER_ID),
  )
  return answer === undefined ? 'active' : 'done'
}

/** Holds the partitions of the contract's topic for which the group has a commit. */
async function positionOf(cluster: Cluster, subscription: Subscription): Promise<Map<number, Checkpoint>> {
  return (await commitsOf(cluster, groupOf(subscription))).get(topicOf(subscription.channel)) ?? new Map()
}

/** All that a group has committed, by topic and partition. */
export async function commitsOf(cluster: Cluster, groupId: string): Promise<Map<string, Map<number, Checkpoint>>> {
  // No topic means all that it has commits for.
  const { responses } = await requestCoordinator(cluster, groupId, (broker) =>
    broker.offsetFetch({ groupId, topics: [] }),
  )
  return new Map(
    responses.map(({ topic, partitions }) => [
      topic,
      new Map(
        partitions
          .filter(({ offset }) => Number(offset) >= 0)
          .map(({ partition, offset, metadata }) => [partition, decodeCheckpoint(Number(offset), metadata)]),
      ),
    ]),
  )
}

/** A new cluster sets up its coordinators only when the first group asks for one. */
async function requestCoordinator<T>(
  cluster: Cluster,
  groupId: string,
  request: (broker: Broker) => Promise<T>,
): Promise<T> {
  const life = lifetime(cluster.context.signal)
  const connection = cluster.coordinatorOf(groupId, life.signal)
  try {
    return await cluster.retry(() => connection.request(request))
  } finally {
    life.abort()
  }
}
