import { WaybillError, type Inspection } from '@waybill/core/transport'
import { checkClock } from '../client/producer/record-clock.js'
import type { Cluster } from '../client/cluster/cluster.js'
import { throwOnError, Code, ignoreCodes, hasCode } from '../client/errors.js'
import { DEFAULT_SEGMENT_MS, UNLIMITED } from '../limits.js'
import { OFFSETS_TOPIC } from './names.js'
import { compareMarker } from './order-marker.js'
import type { TopicResource } from './plan.js'
import { differenceOf, syncWarningOf, warningsOf, type Description } from './topic-checks.js'
import type { TopicCreator } from './topic-creator.js'

const TOPIC_RESOURCE = 2

export async function topicExists(cluster: Cluster, name: string): Promise<boolean> {
  return (await cluster.lookUp(name).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))) !== undefined
}

export async function inspectTopic(cluster: Cluster, topic: TopicResource): Promise<Inspection> {
  const found = await describe(cluster, topic.name).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))
  if (found === undefined) return { state: 'missing' }
  const partitions = await partitionsFor(cluster, topic).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))
  // The topic that it mirrors has grown, and what is missing is the rest of its partitions.
  if (topic.partitionsAs !== undefined && found.partitions < (partitions ?? 0)) return { state: 'missing' }
  const difference = differenceOf({ ...topic, partitions }, found)
  if (difference !== undefined) return { state: 'conflict', difference }
  // A bus inspects a topic before it writes to it.
  if (topic.retentionMs !== undefined && found.config.get('message.timestamp.type') !== 'LogAppendTime') {
    await checkClock(cluster)
  }
  const warnings = warningsOf(topic, found, cluster.settings)
  return warnings.length > 0 ? { state: 'present', warnings } : { state: 'present' }
}

/** A contract's topic that has no marker is from 0.1.0 or was made by hand, and runs without one. */
export async function inspectMarker(
  cluster: Cluster,
  marker: TopicResource,
  of: { topic: string },
): Promise<Inspection> {
  // A marker is created before its topic, so in this order a new topic is never seen without it.
  const optional = await topicExists(cluster, of.topic)
  try {
    return compareMarker(marker.partitions, (await cluster.lookUp(marker.name)).length)
  } catch (error) {
    if (hasCode(error, Code.UNKNOWN_TOPIC_OR_PARTITION)) return { state: 'missing', optional }
    if (!hasCode(error, Code.TOPIC_AUTHORIZATION_FAILED)) throw error
    // The account's ACLs name each topic, and not this one.
    const warning = 'is hidden from this account, so a change of orderBy may go unnoticed. Allow it Describe.'
    return { state: 'present', warnings: [warning] }
  }
}

/** Reads on from a group's name. It never rejects: many accounts may not see this topic, and some services have none. */
export async function offsetsWarningOf(cluster: Cluster): Promise<string | undefined> {
  const found = await describe(cluster, OFFSETS_TOPIC).catch(() => undefined)
  const warning = found && syncWarningOf(found, 'commits, after which messages run again')
  return warning && `keeps its position in ${OFFSETS_TOPIC}, which ${warning}`
}

/** Metadata list only the brokers that are up, but the replicas of a topic name the others too. */
export async function countBrokers(cluster: Cluster): Promise<number> {
  let metadata = await cluster.metadata(OFFSETS_TOPIC)
  if (metadata.topicMetadata[0]?.topicErrorCode !== 0)
    metadata = await cluster.requestAny((broker) => broker.metadata([]))
  const partitions = metadata.topicMetadata.flatMap(({ partitionMetadata }) => partitionMetadata)
  const ids = [...metadata.brokers.map(({ nodeId }) => nodeId), ...partitions.flatMap(({ replicas }) => replicas)]
  return Math.max(1, new Set(ids).size)
}

async function describe(cluster: Cluster, name: string): Promise<Description> {
  const { brokers, topicMetadata } = await cluster.metadata(name)
  for (const { topicErrorCode } of topicMetadata) throwOnError(topicErrorCode, `topic ${name}`)
  const partitions = topicMetadata.flatMap(({ partitionMetadata }) => partitionMetadata)
  const replicas = Math.min(...partitions.map((partition) => partition.replicas.length))
  const config = await readConfig(cluster, name).catch((cause: unknown) => {
    if (!hasCode(cause, Code.TOPIC_AUTHORIZATION_FAILED)) throw cause
    const problem = `Kafka does not let this account check the topic ${name}. Allow it DescribeConfigs.`
    throw new WaybillError('BROKER_ERROR', problem, { cause })
  })
  return { name, partitions: partitions.length, replicas, brokers: brokers.length, config }
}

async function readConfig(cluster: Cluster, name: string): Promise<Description['config']> {
  const { resources } = await cluster.requestAny((broker) =>
    broker.describeConfigs({ resources: [{ type: TOPIC_RESOURCE, name }] }),
  )
  const entries = resources[0]?.configEntries ?? []
  return new Map(
    entries.flatMap(({ configName, configValue }) => (configValue === null ? [] : [[configName, configValue]])),
  )
}

/**
 * Kafka deletes a segment when its newest record has reached `retention.ms`, and its oldest may be `segment.ms` older.
 * A topic that does not show its retention may keep records for ever.
 */
export async function replayWindowOf(cluster: Cluster, name: string): Promise<number> {
  const config = await cluster
    .retry(() => readConfig(cluster, name))
    .catch(ignoreCodes(Code.TOPIC_AUTHORIZATION_FAILED))
  const retentionMs = Number(config?.get('retention.ms') ?? UNLIMITED)
  if (retentionMs < 0 || config?.get('cleanup.policy')?.includes('delete') === false) return Infinity
  return retentionMs + Number(config?.get('segment.ms') ?? DEFAULT_SEGMENT_MS)
}

async function partitionsFor(
  cluster: Cluster,
  { partitions, partitionsAs }: TopicResource,
): Promise<number | undefined> {
  return partitionsAs === undefined ? partitions : (await cluster.lookUp(partitionsAs)).length
}

/** `false`: the topic was there already. */
export async function createTopic(cluster: Cluster, creator: TopicCreator, topic: TopicResource): Promise<boolean> {
  const { name } = topic
  const partitions = (await partitionsFor(cluster, topic)) ?? 1
  const created = await creator.create(topic, partitions)
  const grows = !created && topic.partitionsAs !== undefined
  if (grows) await requestPartitions(cluster, name, partitions)
  // The controller has answered. A partition can be used once its leader has heard of it too.
  await cluster.retry(async () => {
    cluster.forget(name)
    const leaders = await cluster.leadersOf(name)
    if (grows && leaders.length < partitions) throw new Error(`Kafka does not list the new partitions of ${name}`)
    if (topic.markerOf) return
    await Promise.all(leaders.map((_, partition) => cluster.offsetAt('end', name, partition)))
  })
  return created
}

/** Half of a request's time, so that the controller's own timeout leaves time for another try. */
export function controllerTimeoutOf({ settings }: Cluster): number {
  return Math.ceil(settings.requestTimeoutMs / 2)
}

/** Resolves also if the topic has that many already. */
async function requestPartitions(cluster: Cluster, topic: string, count: number): Promise<void> {
  const request = { topicPartitions: [{ topic, count }], timeout: controllerTimeoutOf(cluster) }
  await cluster.retry(() =>
    cluster
      .requestController(topic, (broker) => broker.createPartitions(request))
      .catch(ignoreCodes(Code.INVALID_PARTITIONS)),
  )
}

export async function deleteTopic(cluster: Cluster, name: string): Promise<void> {
  const request = { topics: [name], timeout: controllerTimeoutOf(cluster) }
  await cluster.retry(() =>
    cluster
      .requestController(name, (broker) => broker.deleteTopics(request))
      .catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION)),
  )
  cluster.forget(name)
  await cluster.retry(async () => {
    if (await topicExists(cluster, name)) throw new Error(`Kafka still lists the deleted topic ${name}`)
  })
}
