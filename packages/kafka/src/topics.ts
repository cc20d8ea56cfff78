import {
  METADATA_RESERVE_BYTES,
  WaybillError,
  type Channel,
  type Inspection,
  type Resource,
  type Subscription,
} from '@waybill/core/transport'
import type { Cluster } from './cluster.js'
import { Code, errorFor, except } from './errors.js'
import { deadTopicOf, partitionsOf, topicOf, waitTopicOf } from './names.js'
import { LONGEST_WAIT_MS, TIERS_MS } from './tiers.js'

const DAY_MS = 86_400_000
const TOPIC_RESOURCE = 2

/**
 * Kafka has no labels, so a setting that does nothing on an uncompacted topic records whether the contract is ordered.
 * It comes into being with the topic, so of two processes that race, one sees the other's.
 */
const ORDER_MARK = { setting: 'delete.retention.ms', ordered: String(DAY_MS + 1), unordered: String(DAY_MS + 2) }

export interface TopicResource extends Resource {
  readonly kind: 'topic'
  readonly partitions: number
  readonly maxMessageBytes: number
  /** Absent: the topic is compacted, and time removes nothing. */
  readonly retentionMs?: number
  /** Only on a contract's own topic. */
  readonly ordered?: boolean
}

export function channelTopic(channel: Channel, maxMessageBytes: number): TopicResource {
  const { retentionMs, ordered } = channel
  const partitions = partitionsOf(channel)
  return { kind: 'topic', name: topicOf(channel), role: 'source', partitions, maxMessageBytes, retentionMs, ordered }
}

export function waitTopic(subscription: Subscription, maxMessageBytes: number): TopicResource {
  return {
    kind: 'topic',
    name: waitTopicOf(subscription),
    role: 'support',
    partitions: TIERS_MS.length,
    maxMessageBytes: roomForCopies(maxMessageBytes),
    // The contract's time starts to count when a copy is due.
    retentionMs: subscription.channel.retentionMs + LONGEST_WAIT_MS,
  }
}

export function deadTopic(subscription: Subscription, maxMessageBytes: number): TopicResource {
  const name = deadTopicOf(subscription)
  return { kind: 'topic', name, role: 'dead-letters', partitions: 1, maxMessageBytes: roomForCopies(maxMessageBytes) }
}

/** A copy gains metadata, and gzip may do worse on it than the codec that it came in. */
function roomForCopies(maxMessageBytes: number): number {
  return 2 * maxMessageBytes + METADATA_RESERVE_BYTES
}

export async function topicExists(cluster: Cluster, name: string): Promise<boolean> {
  return (await cluster.lookUp(name).catch(except(Code.UNKNOWN_TOPIC_OR_PARTITION))) !== undefined
}

export async function inspectTopic(cluster: Cluster, topic: TopicResource): Promise<Inspection> {
  const found = await describe(cluster, topic.name).catch(except(Code.UNKNOWN_TOPIC_OR_PARTITION))
  if (found === undefined) return { state: 'missing' }
  const difference = differenceOf(topic, found)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}

interface Description {
  readonly partitions: number
  readonly config: ReadonlyMap<string, string | null>
}

async function describe(cluster: Cluster, name: string): Promise<Description> {
  const { length: partitions } = await cluster.lookUp(name)
  const { resources } = await cluster.askAny((broker) =>
    broker.describeConfigs({ resources: [{ type: TOPIC_RESOURCE, name }] }),
  )
  return {
    partitions,
    config: new Map(resources[0]?.configEntries.map((entry) => [entry.configName, entry.configValue])),
  }
}

function differenceOf(topic: TopicResource, { partitions, config }: Description): string | undefined {
  const mark = config.get(ORDER_MARK.setting)
  if (topic.ordered === true && mark === ORDER_MARK.unordered) return 'was created without orderBy'
  if (topic.ordered === false && mark === ORDER_MARK.ordered) return 'was created with orderBy'
  if (partitions !== topic.partitions) return `has ${partitions} partitions, not ${topic.partitions}`
  const policy = config.get('cleanup.policy')
  if (policy !== policyOf(topic)) return `has cleanup.policy=${String(policy)}, not ${policyOf(topic)}`
  const retentionMs = Number(config.get('retention.ms'))
  if (retentionMs >= 0 && retentionMs < (topic.retentionMs ?? 0)) {
    return `has a retention of ${retentionMs} ms (retention.ms), less than ${topic.retentionMs ?? 0}`
  }
  const maxBytes = Number(config.get('max.message.bytes'))
  if (maxBytes < topic.maxMessageBytes) return `has max.message.bytes=${maxBytes}, less than ${topic.maxMessageBytes}`
  return undefined
}

function policyOf(topic: TopicResource): string {
  return topic.retentionMs === undefined ? 'compact' : 'delete'
}

/** Sets all that a broker's own defaults could turn against the promises. */
function configOf(topic: TopicResource, replicas: number): Record<string, string | number> {
  return {
    'cleanup.policy': policyOf(topic),
    'retention.ms': topic.retentionMs ?? -1,
    'retention.bytes': -1,
    'max.message.bytes': topic.maxMessageBytes,
    'min.insync.replicas': Math.floor(replicas / 2) + 1,
    'unclean.leader.election.enable': 'false',
    // So that a purged letter leaves the disk too.
    ...(topic.retentionMs === undefined && { 'max.compaction.lag.ms': 7 * DAY_MS }),
    ...(topic.ordered !== undefined && {
      [ORDER_MARK.setting]: topic.ordered ? ORDER_MARK.ordered : ORDER_MARK.unordered,
    }),
  }
}

/** Resolves when the controller has the topic, whoever created it. */
async function requestTopic(cluster: Cluster, topic: TopicResource, replicationFactor: number): Promise<void> {
  const { name, partitions: numPartitions } = topic
  const { replicas, requestTimeoutMs: timeout } = cluster.settings
  const configEntries = Object.entries(configOf(topic, replicationFactor)).map(([name, value]) => ({
    name,
    value: String(value),
  }))
  const topics = [{ topic: name, numPartitions, replicationFactor, configEntries }]
  const { topicErrors } = await cluster.askController(name, (broker) => broker.createTopics({ topics, timeout }))
  for (const { errorCode, errorMessage } of topicErrors) {
    if (errorCode === 0 || errorCode === Code.TOPIC_ALREADY_EXISTS) continue
    // Metadata list only the brokers that are up. This refusal counts those that are down too.
    if (errorCode === Code.INVALID_REPLICATION_FACTOR && replicas === undefined && replicationFactor > 1) {
      return requestTopic(cluster, topic, replicationFactor - 1)
    }
    const cause = errorFor(errorCode, `topic ${name}`)
    throw new WaybillError('BROKER_ERROR', `Kafka did not create the topic ${name}: ${errorMessage ?? cause.message}`, {
      cause,
    })
  }
}

export async function createTopic(cluster: Cluster, topic: TopicResource): Promise<void> {
  const { name } = topic
  await requestTopic(cluster, topic, cluster.settings.replicas ?? 3)
  // The controller has answered. A partition can be used once its leader has heard of it too.
  await cluster.patiently(async () => {
    cluster.forget(name)
    const leaders = await cluster.leadersOf(name)
    await Promise.all(leaders.map((_, partition) => cluster.offsetAt('end', name, partition)))
  })
}

export async function deleteTopic(cluster: Cluster, name: string): Promise<void> {
  const request = { topics: [name], timeout: cluster.settings.requestTimeoutMs }
  await cluster
    .askController(name, (broker) => broker.deleteTopics(request))
    .catch(except(Code.UNKNOWN_TOPIC_OR_PARTITION))
  cluster.forget(name)
  await cluster.patiently(async () => {
    if (await topicExists(cluster, name)) throw new Error(`Kafka still lists the deleted topic ${name}`)
  })
}
