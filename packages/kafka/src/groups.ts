import { lifetime, type Inspection, type Resource, type Subscription } from '@waybill/core/transport'
import type { Cluster } from './cluster.js'
import { check, Code, except, hasCode } from './errors.js'
import { deadTopicOf, groupOf, partitionsOf, topicOf, waitTopicOf } from './names.js'
import type { Broker } from './protocol.js'
import { topicExists } from './topics.js'

/** A consumer group with a stored position. */
export interface GroupResource extends Resource {
  readonly kind: 'consumer group'
  readonly subscription: Subscription
}

export function consumerGroup(subscription: Subscription): GroupResource {
  return { kind: 'consumer group', name: groupOf(subscription), role: 'support', subscription }
}

/**
 * Kafka forgets a group that has been empty for a week. Its topics are created after its position, so they show that it
 * is not new. It then counts as present, and its consumers start at the oldest record.
 */
export async function inspectGroup(cluster: Cluster, group: GroupResource): Promise<Inspection> {
  const { subscription } = group
  const existed =
    (await topicExists(cluster, deadTopicOf(subscription))) ||
    (await topicExists(cluster, waitTopicOf(subscription))) ||
    (await hasPosition(cluster, group))
  return { state: existed ? 'present' : 'missing' }
}

/** A command's group starts with what waits for it, and an event's with what comes next. */
export async function createGroup(cluster: Cluster, group: GroupResource): Promise<void> {
  const { channel } = group.subscription
  const topic = topicOf(channel)
  const partitions = await Promise.all(
    Array.from({ length: partitionsOf(channel) }, async (_, partition) => ({
      partition,
      offset: channel.kind === 'command' ? 0 : await cluster.patiently(() => cluster.offsetAt('end', topic, partition)),
    })),
  )
  // In this order, the offsets above are from before any other process stored its own, so they skip nothing.
  if (await hasPosition(cluster, group)) return
  const request = { groupId: group.name, memberId: '', groupGenerationId: -1, topics: [{ topic, partitions }] }
  // A group that has members takes no commit from outside, and those members have done all this.
  await askCoordinator(cluster, group, (broker) => broker.offsetCommit(request)).catch(except(Code.UNKNOWN_MEMBER_ID))
}

export async function deleteGroup(cluster: Cluster, group: GroupResource): Promise<void> {
  const remove = async (broker: Broker): Promise<void> => {
    for (const { errorCode } of (await broker.deleteGroups([group.name])).results)
      check(errorCode, `group ${group.name}`)
  }
  await cluster
    .patiently(
      () => askCoordinator(cluster, group, remove),
      (error) => hasCode(error, Code.NON_EMPTY_GROUP),
    )
    .catch(except(Code.GROUP_ID_NOT_FOUND))
}

async function hasPosition(cluster: Cluster, group: GroupResource): Promise<boolean> {
  const { channel } = group.subscription
  const partitions = Array.from({ length: partitionsOf(channel) }, (_, partition) => ({ partition }))
  const request = { groupId: group.name, topics: [{ topic: topicOf(channel), partitions }] }
  const { responses } = await askCoordinator(cluster, group, (broker) => broker.offsetFetch(request))
  return responses.some(({ partitions }) => partitions.some(({ offset }) => Number(offset) >= 0))
}

/** A new cluster sets up its coordinators only when the first group asks for one. */
async function askCoordinator<T>(
  cluster: Cluster,
  group: GroupResource,
  request: (broker: Broker) => Promise<T>,
): Promise<T> {
  const life = lifetime(cluster.context.signal)
  const line = cluster.coordinatorOf(group.name, life.signal)
  try {
    return await cluster.patiently(() => line.ask(request))
  } finally {
    life.abort()
  }
}
