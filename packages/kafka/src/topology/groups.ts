/** A consumer group exists on Kafka only as its committed offsets. This file inspects, creates and rewinds those. */
import { WaybillError, type Inspection, type Position, type Subscription } from 'waybill/transport'
import type { CommittedOffset, KafkaClient } from '../client/index.js'
import {
  decodeCheckpoint,
  encodeCheckpoint,
  rewound,
  UNREAD,
  type Checkpoint,
} from '../consuming/offsets/checkpoint.js'
import { withFingerprints } from '../consuming/offsets/initial-fingerprints.js'
import { deadTopicOf, groupOf, isForeign, legacyGroupOf, topicOf, waitTopicOf } from './names.js'
import { startOf } from './plan.js'
import type { GroupResource } from './resources.js'

/**
 * Kafka forgets a group that has been empty for a week. On Waybill's own topic, such a group still counts as present if
 * it was once set up, and its consumers start at the oldest record.
 */
export async function inspectGroup(client: KafkaClient, { subscription }: GroupResource): Promise<Inspection> {
  const resumes = !isForeign(subscription.channel) && (await wasSetUp(client, subscription))
  return { state: resumes || (await positionOf(client, subscription)).size > 0 ? 'present' : 'missing' }
}

/**
 * A subscription's topics are created after its group, so they prove that the group once existed. A command's wait
 * topic proves nothing, because senders create it too.
 */
async function wasSetUp({ metadata }: KafkaClient, subscription: Subscription): Promise<boolean> {
  if (await metadata.exists(deadTopicOf(subscription))) return true
  return subscription.channel.kind === 'event' && metadata.exists(waitTopicOf(subscription))
}

export async function createGroup(client: KafkaClient, { subscription }: GroupResource): Promise<void> {
  const offsets = await firstOffsets(client, subscription)
  // Look for commits only now. If there are none, `offsets` is older than any other process's, and so skips nothing.
  if ((await positionOf(client, subscription)).size > 0) return
  if (offsets === undefined) throw unknownStart(subscription)
  const checkpoints = offsets.map((offset) => ({ offset, finished: [] }))
  // Kafka refuses the commit if the group has members, but then another process has already created the group.
  await moveGroup(client, subscription, new Map([[topicOf(subscription.channel), checkpoints]]))
}

/** Where a new group starts. `undefined`: the topic is someone else's, and any choice could repeat or skip records. */
async function firstOffsets(client: KafkaClient, subscription: Subscription): Promise<number[] | undefined> {
  const { channel, from } = subscription
  const topic = topicOf(channel)
  if (channel.kind === 'event' || channel.transient) {
    const lost = from === undefined && isForeign(channel) && (await wasSetUp(client, subscription))
    return lost ? undefined : client.logs.offsetsAt(startOf(subscription), topic)
  }
  const oldest = await client.logs.offsetsAt('beginning', topic)
  // Start at 0 on Waybill's own topic: commands that retention has removed were for this group, which must get a gap.
  if (!isForeign(channel)) return oldest.fill(0)
  if (legacyGroupOf(subscription) === false) return oldest
  const ends = await client.logs.offsetsAt('end', topic)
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

/** Makes one commit in which no partition moves forward, so it skips nothing even if only a part of it is stored. */
export async function rewindGroup(
  client: KafkaClient,
  subscription: Subscription,
  to: Position,
): Promise<'done' | 'active'> {
  const targets = await client.logs.offsetsAt(to, topicOf(subscription.channel))
  const position = await positionOf(client, subscription)
  const checkpoints = targets.map((target, partition) => rewound(position.get(partition) ?? UNREAD, target))
  return moveGroup(client, subscription, new Map([[topicOf(subscription.channel), checkpoints]]))
}

/** Commits a checkpoint in each partition of these topics. `active`: Kafka has refused, since the group has members. */
export async function moveGroup(
  client: KafkaClient,
  subscription: Subscription,
  positions: ReadonlyMap<string, readonly Checkpoint[]>,
): Promise<'done' | 'active'> {
  const offsetsOf = async (topic: string, checkpoints: readonly Checkpoint[]): Promise<CommittedOffset[]> =>
    (await withFingerprints(client, topic, checkpoints)).map((checkpoint, partition) => ({
      topic,
      partition,
      offset: checkpoint.offset,
      metadata: encodeCheckpoint(checkpoint),
    }))
  const offsets = await Promise.all([...positions].map(([topic, checkpoints]) => offsetsOf(topic, checkpoints)))
  return client.admin.setGroupOffsets(groupOf(subscription), offsets.flat())
}

/** The group's commits in the contract's topic, by partition. */
async function positionOf(client: KafkaClient, subscription: Subscription): Promise<Map<number, Checkpoint>> {
  return (await commitsOf(client, subscription)).get(topicOf(subscription.channel)) ?? new Map()
}

/** All that the subscription's group has committed, by topic and partition. A topic without a commit is absent. */
export async function commitsOf(
  client: KafkaClient,
  subscription: Subscription,
): Promise<Map<string, Map<number, Checkpoint>>> {
  const commits = new Map<string, Map<number, Checkpoint>>()
  for (const { topic, partition, offset, metadata } of await client.admin.groupOffsets(groupOf(subscription))) {
    const ofTopic = commits.get(topic) ?? new Map<number, Checkpoint>()
    commits.set(topic, ofTopic.set(partition, decodeCheckpoint(offset, metadata)))
  }
  return commits
}
