import { WaybillError, type Inspection } from '@waybill/core/transport'
import type { Cluster } from './cluster.js'
import { Code, errorFor, except, hasCode } from './errors.js'
import { DEFAULT_SEGMENT_MS, UNLIMITED } from './limits.js'
import { configOf, DEFAULT_REPLICAS, differenceOf, type Description, type TopicResource } from './plan.js'

const TOPIC_RESOURCE = 2

export async function topicExists(cluster: Cluster, name: string): Promise<boolean> {
  return (await cluster.lookUp(name).catch(except(Code.UNKNOWN_TOPIC_OR_PARTITION))) !== undefined
}

export async function inspectTopic(cluster: Cluster, topic: TopicResource): Promise<Inspection> {
  const found = await describe(cluster, topic.name).catch(except(Code.UNKNOWN_TOPIC_OR_PARTITION))
  if (found === undefined) return { state: 'missing' }
  const partitions = await partitionsFor(cluster, topic).catch(except(Code.UNKNOWN_TOPIC_OR_PARTITION))
  // The topic that it mirrors has grown, and what is missing is the rest of its partitions.
  if (topic.mirrors !== undefined && found.partitions < (partitions ?? 0)) return { state: 'missing' }
  const difference = differenceOf({ ...topic, partitions }, found)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}

async function describe(cluster: Cluster, name: string): Promise<Description> {
  const { length: partitions } = await cluster.lookUp(name)
  const config = await readConfig(cluster, name).catch((cause: unknown) => {
    if (!hasCode(cause, Code.TOPIC_AUTHORIZATION_FAILED)) throw cause
    const problem = `Kafka does not let this account check the topic ${name}. Allow it DescribeConfigs.`
    throw new WaybillError('BROKER_ERROR', problem, { cause })
  })
  return { partitions, config }
}

async function readConfig(cluster: Cluster, name: string): Promise<Description['config']> {
  const { resources } = await cluster.askAny((broker) =>
    broker.describeConfigs({ resources: [{ type: TOPIC_RESOURCE, name }] }),
  )
  return new Map(resources[0]?.configEntries.map((entry) => [entry.configName, entry.configValue]))
}

/**
 * Kafka deletes a segment when its newest record has reached `retention.ms`, and its oldest may be `segment.ms` older.
 * A topic that does not show its retention may keep records for ever.
 */
export async function replayWindowOf(cluster: Cluster, name: string): Promise<number> {
  const config = await cluster.patiently(() => readConfig(cluster, name)).catch(except(Code.TOPIC_AUTHORIZATION_FAILED))
  const retentionMs = Number(config?.get('retention.ms') ?? UNLIMITED)
  if (retentionMs < 0 || config?.get('cleanup.policy')?.includes('delete') === false) return Infinity
  return retentionMs + Number(config?.get('segment.ms') ?? DEFAULT_SEGMENT_MS)
}

async function partitionsFor(cluster: Cluster, { partitions, mirrors }: TopicResource): Promise<number | undefined> {
  return mirrors === undefined ? partitions : (await cluster.lookUp(mirrors)).length
}

export async function createTopic(cluster: Cluster, topic: TopicResource): Promise<void> {
  const { name } = topic
  const partitions = (await partitionsFor(cluster, topic)) ?? 1
  const created = await requestTopic(cluster, topic, partitions, cluster.settings.replicas ?? DEFAULT_REPLICAS)
  const grows = !created && topic.mirrors !== undefined
  if (grows) await requestPartitions(cluster, name, partitions)
  // The controller has answered. A partition can be used once its leader has heard of it too.
  await cluster.patiently(async () => {
    cluster.forget(name)
    const leaders = await cluster.leadersOf(name)
    if (grows && leaders.length < partitions) throw new Error(`Kafka does not list the new partitions of ${name}`)
    await Promise.all(leaders.map((_, partition) => cluster.offsetAt('end', name, partition)))
  })
}

/** Resolves when the controller has the topic. `false`: it had it already. */
async function requestTopic(
  cluster: Cluster,
  topic: TopicResource,
  numPartitions: number,
  replicationFactor: number,
): Promise<boolean> {
  const { name } = topic
  const { replicas, requestTimeoutMs: timeout } = cluster.settings
  const configEntries = Object.entries(configOf(topic, replicationFactor)).map(([name, value]) => ({ name, value }))
  const topics = [{ topic: name, numPartitions, replicationFactor, configEntries }]
  const { topicErrors } = await cluster.askController(name, (broker) => broker.createTopics({ topics, timeout }))
  const { errorCode = 0, errorMessage } = topicErrors[0] ?? {}
  if (errorCode === 0 || errorCode === Code.TOPIC_ALREADY_EXISTS) return errorCode === 0
  // Metadata list only the brokers that are up. This refusal counts those that are down too.
  if (errorCode === Code.INVALID_REPLICATION_FACTOR && replicas === undefined && replicationFactor > 1) {
    return requestTopic(cluster, topic, numPartitions, replicationFactor - 1)
  }
  const cause = errorFor(errorCode, `topic ${name}`)
  throw new WaybillError('BROKER_ERROR', `Kafka did not create the topic ${name}: ${errorMessage ?? cause.message}`, {
    cause,
  })
}

/** Resolves also if the topic has that many already. */
async function requestPartitions(cluster: Cluster, topic: string, count: number): Promise<void> {
  const request = { topicPartitions: [{ topic, count }], timeout: cluster.settings.requestTimeoutMs }
  await cluster
    .askController(topic, (broker) => broker.createPartitions(request))
    .catch(except(Code.INVALID_PARTITIONS))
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
