import {
  keepsCopies,
  METADATA_RESERVE_BYTES,
  type Channel,
  type Position,
  type Resource,
  type Subscription,
} from '@waybill/core/transport'
import { checkPredecessors } from './existing.js'
import { SEGMENT_BYTES, UNLIMITED } from './limits.js'
import {
  deadTopicOf,
  groupOf,
  hasRedriveTopic,
  hasWaitTopic,
  isForeign,
  partitionsOf,
  predecessorOf,
  redriveTopicOf,
  sendsToWaitTopic,
  topicOf,
  waitTopicOf,
} from './names.js'
import type { Settings } from './options.js'
import { LONGEST_WAIT_MS, TIERS_MS } from './tiers.js'

const DAY_MS = 86_400_000
const TRANSIENT_RETENTION_MS = 600_000

export const DEFAULT_REPLICAS = 3

/**
 * Kafka has no labels, so a setting that does nothing on an uncompacted topic records whether the contract is ordered.
 * It comes into being with the topic, so of two processes that race, one sees the other's.
 */
const ORDER_MARK = { setting: 'delete.retention.ms', ordered: String(DAY_MS + 1), unordered: String(DAY_MS + 2) }

export interface TopicResource extends Resource {
  readonly kind: 'topic'
  /** Absent: as many as `mirrors` has, or else any number. */
  readonly partitions?: number | undefined
  readonly mirrors?: string
  readonly maxMessageBytes: number
  /** Absent: the topic is compacted, and time removes nothing. */
  readonly retentionMs?: number
  /** For each partition. Absent: any will do. */
  readonly retentionBytes?: number | undefined
  /** Only on a contract's own topic. */
  readonly ordered?: boolean
  readonly transient?: boolean | undefined
}

/** A consumer group with a stored position. */
export interface GroupResource extends Resource {
  readonly kind: 'consumer group'
  readonly subscription: Subscription
}

export function planChannel(channel: Channel, { maxMessageBytes, replicas }: Settings): TopicResource[] {
  checkPredecessors(channel)
  return [
    channelTopic(channel, maxMessageBytes),
    ...(sendsToWaitTopic(channel) ? [waitTopic(channel, maxMessageBytes)] : []),
  ].map((topic) => withSettings(topic, replicas))
}

export function planSubscription(
  subscription: Subscription,
  { maxMessageBytes, replicas }: Settings,
): (GroupResource | TopicResource)[] {
  if (subscription.broadcast !== undefined) return []
  const waits = hasWaitTopic(subscription) && !sendsToWaitTopic(subscription.channel)
  const topics = [
    ...(waits ? [waitTopic(subscription, maxMessageBytes)] : []),
    ...(hasRedriveTopic(subscription) ? [redriveTopic(subscription, maxMessageBytes)] : []),
    ...(keepsCopies(subscription) ? [deadTopic(subscription, maxMessageBytes)] : []),
  ]
  // The group comes first: `inspectGroup` takes the topics as proof of it.
  return [consumerGroup(subscription), ...topics.map((topic) => withSettings(topic, replicas))]
}

/** A command's group starts with what waits for it, and an event's with what comes next. */
export function startOf({ channel, from }: Subscription): Position | 'end' {
  return channel.kind === 'event' || channel.transient ? (from ?? 'end') : 'beginning'
}

function consumerGroup(subscription: Subscription): GroupResource {
  const group = { kind: 'consumer group', name: groupOf(subscription), role: 'support', subscription } as const
  if (typeof predecessorOf(subscription) === 'string') return { ...group, existing: true }
  const start = startOf(subscription)
  const offsets = typeof start === 'number' ? new Date(start).toISOString() : start === 'end' ? 'latest' : 'earliest'
  return { ...group, settings: { topic: topicOf(subscription.channel), offsets } }
}

function withSettings(topic: TopicResource, replicas = DEFAULT_REPLICAS): TopicResource {
  if (topic.existing) return topic
  const size = topic.mirrors === undefined ? { partitions: topic.partitions } : { partitionsAs: topic.mirrors }
  return { ...topic, settings: { ...size, replicationFactor: replicas, config: configOf(topic, replicas) } }
}

function channelTopic(channel: Channel, maxMessageBytes: number): TopicResource {
  const { kind, ordered, transient, maxBytes } = channel
  const partitions = partitionsOf(channel)
  const topic = { kind: 'topic', name: topicOf(channel), role: 'source', partitions, maxMessageBytes } as const
  if (isForeign(channel)) {
    // Its owner's limit on size is a cap: an event's group hears of the gap, but no command may be dropped for room.
    const retentionBytes = kind === 'command' && !transient ? UNLIMITED : undefined
    return { ...topic, existing: true, retentionMs: transient ? 0 : channel.retentionMs, retentionBytes }
  }
  const retentionMs = Math.min(channel.retentionMs, transient ? TRANSIENT_RETENTION_MS : Infinity)
  const retentionBytes = maxBytes === undefined ? UNLIMITED : Math.ceil(maxBytes / (partitions ?? 1))
  return { ...topic, retentionMs, retentionBytes, ordered, transient }
}

function waitTopic(owner: Subscription | Channel, maxMessageBytes: number): TopicResource {
  const { retentionMs } = 'channel' in owner ? owner.channel : owner
  return {
    ...forCopies(waitTopicOf(owner), maxMessageBytes),
    partitions: TIERS_MS.length,
    // The contract's time starts to count when a copy is due, and with no worker it lies here for all of its delay.
    retentionMs: Math.max(retentionMs, LONGEST_WAIT_MS) + retentionMs,
  }
}

function redriveTopic(subscription: Subscription, maxMessageBytes: number): TopicResource {
  const { channel } = subscription
  const topic = forCopies(redriveTopicOf(subscription), maxMessageBytes)
  return { ...topic, mirrors: topicOf(channel), retentionMs: channel.retentionMs }
}

function deadTopic(subscription: Subscription, maxMessageBytes: number): TopicResource {
  const topic = forCopies(deadTopicOf(subscription), maxMessageBytes)
  return { ...topic, role: 'dead-letters', partitions: 1, retentionBytes: undefined }
}

function forCopies(name: string, originalBytes: number): TopicResource {
  // A copy gains metadata, and gzip may do worse on it than the codec that it came in.
  const maxMessageBytes = 2 * originalBytes + METADATA_RESERVE_BYTES
  return { kind: 'topic', name, role: 'support', maxMessageBytes, retentionBytes: UNLIMITED }
}

export interface Description {
  readonly partitions: number
  readonly config: ReadonlyMap<string, string | null>
}

export function differenceOf(topic: TopicResource, { partitions, config }: Description): string | undefined {
  const mark = config.get(ORDER_MARK.setting)
  if (topic.ordered === true && mark === ORDER_MARK.unordered) return 'was created without orderBy'
  if (topic.ordered === false && mark === ORDER_MARK.ordered) return 'was created with orderBy'
  if (topic.partitions !== undefined && partitions !== topic.partitions) {
    return `has ${partitions} partitions, not ${topic.partitions}`
  }
  const policy = config.get('cleanup.policy')
  if (policy !== policyOf(topic)) return `has cleanup.policy=${String(policy)}, not ${policyOf(topic)}`
  const retentionMs = Number(config.get('retention.ms'))
  if (retentionMs >= 0 && retentionMs < (topic.retentionMs ?? 0)) {
    return `has a retention of ${retentionMs} ms (retention.ms), less than ${topic.retentionMs ?? 0}`
  }
  const retentionBytes = Math.max(UNLIMITED, Number(config.get('retention.bytes')))
  if (topic.retentionBytes !== undefined && retentionBytes !== topic.retentionBytes) {
    return `has ${capText(retentionBytes)} (retention.bytes), where the contract needs ${capText(topic.retentionBytes)}`
  }
  const maxBytes = Number(config.get('max.message.bytes'))
  if (maxBytes < topic.maxMessageBytes) return `has max.message.bytes=${maxBytes}, less than ${topic.maxMessageBytes}`
  return undefined
}

function capText(retentionBytes: number): string {
  return retentionBytes === UNLIMITED ? 'no cap' : `a cap of ${retentionBytes} bytes for each partition`
}

function policyOf(topic: TopicResource): string {
  return topic.retentionMs === undefined ? 'compact' : 'delete'
}

/** Sets all that a broker's own defaults could turn against the promises. */
export function configOf(topic: TopicResource, replicas: number): Record<string, string> {
  const { retentionMs, retentionBytes = UNLIMITED, maxMessageBytes, ordered, transient } = topic
  const config = {
    'cleanup.policy': policyOf(topic),
    'retention.ms': retentionMs ?? UNLIMITED,
    'retention.bytes': retentionBytes,
    'max.message.bytes': maxMessageBytes,
    'min.insync.replicas': Math.floor(replicas / 2) + 1,
    'unclean.leader.election.enable': 'false',
    // So that a purged letter leaves the disk too.
    ...(retentionMs === undefined && { 'max.compaction.lag.ms': 7 * DAY_MS }),
    // Kafka removes only whole segments. It takes no batch that is larger than one.
    ...(retentionBytes !== UNLIMITED && {
      'segment.bytes': Math.max(
        SEGMENT_BYTES.least,
        maxMessageBytes,
        Math.min(Math.ceil(retentionBytes / 8), SEGMENT_BYTES.most),
      ),
    }),
    ...(transient && { 'segment.ms': TRANSIENT_RETENTION_MS }),
    ...(ordered !== undefined && { [ORDER_MARK.setting]: ordered ? ORDER_MARK.ordered : ORDER_MARK.unordered }),
  }
  return Object.fromEntries(Object.entries(config).map(([name, value]) => [name, String(value)]))
}
