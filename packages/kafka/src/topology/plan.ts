import { METADATA_RESERVE_BYTES, type Channel, type Position, type Subscription } from 'waybill/transport'
import { LONGEST_WAIT_MS, TIERS_MS } from '../delays/tiers.js'
import { UNLIMITED } from '../limits.js'
import type { Settings } from '../options.js'
import { checkLegacyGroups } from './existing.js'
import {
  deadTopicOf,
  groupOf,
  hasDeadTopic,
  hasRedriveTopic,
  hasWaitTopic,
  isForeign,
  legacyGroupOf,
  orderMarkerOf,
  partitionsOf,
  redriveTopicOf,
  sendsToWaitTopic,
  topicOf,
  waitTopicOf,
} from './names.js'
import { markerPartitionsOf } from './order-marker.js'
import type { GroupResource, TopicResource } from './resources.js'
import { checkOverrides, DEFAULT_REPLICAS, settingsOf, TRANSIENT_RETENTION_MS } from './topic-config.js'

export function planChannel(channel: Channel, settings: Settings): TopicResource[] {
  checkLegacyGroups(channel)
  const { maxMessageBytes } = settings
  const own = channelTopic(channel, maxMessageBytes)
  return [
    // The marker comes first, because `inspectMarker` takes a topic without one to be from 0.1.0 or made by hand.
    ...(own.existing || channel.addressed ? [] : [orderMarker(channel, own)]),
    own,
    ...(sendsToWaitTopic(channel) ? [waitTopic(channel, maxMessageBytes)] : []),
  ].map((topic) => withSettings(topic, settings))
}

export function planSubscription(subscription: Subscription, settings: Settings): (GroupResource | TopicResource)[] {
  if (subscription.broadcast !== undefined) return []
  const { maxMessageBytes } = settings
  const waits = hasWaitTopic(subscription) && !sendsToWaitTopic(subscription.channel)
  const topics = [
    ...(waits ? [waitTopic(subscription, maxMessageBytes)] : []),
    ...(hasRedriveTopic(subscription) ? [redriveTopic(subscription, maxMessageBytes)] : []),
    ...(hasDeadTopic(subscription) ? [deadTopic(subscription, maxMessageBytes)] : []),
  ]
  // The group comes first, because `inspectGroup` takes the topics as proof that the group was created.
  return [consumerGroup(subscription), ...topics.map((topic) => withSettings(topic, settings))]
}

/** Where a new group starts: a durable command's with the commands that wait, and any other with what is sent next. */
export function startOf({ channel, from }: Subscription): Position | 'end' {
  return channel.kind === 'event' || channel.transient ? (from ?? 'end') : 'beginning'
}

function consumerGroup(subscription: Subscription): GroupResource {
  const group = { kind: 'consumer group', name: groupOf(subscription), role: 'support', subscription } as const
  if (typeof legacyGroupOf(subscription) === 'string') return { ...group, existing: true }
  const start = startOf(subscription)
  const offsets = typeof start === 'number' ? new Date(start).toISOString() : start === 'end' ? 'latest' : 'earliest'
  return { ...group, settings: { topic: topicOf(subscription.channel), offsets } }
}

function withSettings(topic: TopicResource, { replicas = DEFAULT_REPLICAS, topicConfig }: Settings): TopicResource {
  if (topic.existing) return topic
  checkOverrides(topic, topicConfig)
  const config = Object.fromEntries(
    settingsOf(topic, replicas, topicConfig).map(({ name, values }) => [name, values[0]]),
  )
  const size =
    topic.partitionsAs === undefined ? { partitions: topic.partitions } : { partitionsAs: topic.partitionsAs }
  return { ...topic, settings: { ...size, replicationFactor: replicas, config } }
}

function channelTopic(channel: Channel, maxMessageBytes: number): TopicResource {
  const { kind, ordered, transient, maxBytes } = channel
  const partitions = partitionsOf(channel)
  const topic = { kind: 'topic', name: topicOf(channel), role: 'source', partitions, maxMessageBytes } as const
  if (isForeign(channel)) {
    const holdsCommands = kind === 'command' && !transient
    return { ...topic, existing: true, retentionMs: transient ? 0 : channel.retentionMs, holdsCommands, transient }
  }
  const retentionMs = Math.min(channel.retentionMs, transient ? TRANSIENT_RETENTION_MS : Infinity)
  const retentionBytes = maxBytes === undefined ? UNLIMITED : Math.ceil(maxBytes / (partitions ?? 1))
  // A reply is read at once or never. So its topic is like a transient one: it is not synced, and has short segments.
  if (channel.addressed) return { ...topic, retentionMs, retentionBytes, transient: true }
  return { ...topic, retentionMs, retentionBytes, ordered, transient }
}

/**
 * The marker stays empty. It has the settings of the contract's topic, so that a policy which allows one allows both.
 */
function orderMarker(channel: Channel, { name, maxMessageBytes, retentionMs }: TopicResource): TopicResource {
  return {
    kind: 'topic',
    name: orderMarkerOf(channel),
    role: 'support',
    partitions: markerPartitionsOf(channel.ordered),
    maxMessageBytes,
    retentionMs,
    markerOf: { contract: channel.contract, topic: name },
  }
}

function waitTopic(owner: Subscription | Channel, maxMessageBytes: number): TopicResource {
  const { retentionMs } = 'channel' in owner ? owner.channel : owner
  return {
    ...forCopies(waitTopicOf(owner), maxMessageBytes),
    partitions: TIERS_MS.length,
    // A copy must be kept for the contract's retention after it is due. With no worker running, it lies here for its
    // whole delay first.
    retentionMs: Math.max(retentionMs, LONGEST_WAIT_MS) + retentionMs,
  }
}

function redriveTopic(subscription: Subscription, maxMessageBytes: number): TopicResource {
  const { channel } = subscription
  const topic = forCopies(redriveTopicOf(subscription), maxMessageBytes)
  return { ...topic, partitionsAs: topicOf(channel), retentionMs: channel.retentionMs }
}

function deadTopic(subscription: Subscription, maxMessageBytes: number): TopicResource {
  const topic = forCopies(deadTopicOf(subscription), maxMessageBytes)
  return { ...topic, role: 'dead-letters', partitions: 1, retentionBytes: undefined }
}

function forCopies(name: string, originalBytes: number): TopicResource {
  // A copy has more metadata than its original, and gzip may compress it worse than the codec that it came in.
  const maxMessageBytes = 2 * originalBytes + METADATA_RESERVE_BYTES
  return { kind: 'topic', name, role: 'support', maxMessageBytes, originalBytes, retentionBytes: UNLIMITED }
}
