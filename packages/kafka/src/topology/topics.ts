/** Inspects and creates topics. */
import { WaybillError, type Inspection } from 'waybill/transport'
import { Code, hasCode, ignoreCodes, OFFSETS_TOPIC, type KafkaClient } from '../client/index.js'
import type { KafkaContext } from '../context.js'
import { DEFAULT_SEGMENT_MS, UNLIMITED } from '../limits.js'
import { compareMarker } from './order-marker.js'
import type { TopicResource } from './resources.js'
import { differenceOf, syncWarningOf, warningsOf, type Description } from './topic-checks.js'
import type { TopicCreator } from './topic-creator.js'

export async function inspectTopic({ client, settings }: KafkaContext, topic: TopicResource): Promise<Inspection> {
  const found = await describe(client, topic.name).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))
  if (found === undefined) return { state: 'missing' }
  const partitions = await partitionsFor(client, topic).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))
  // The contract's topic has grown, so the redrive topic is missing partitions, which `createTopic` adds.
  if (topic.partitionsAs !== undefined && found.partitions < (partitions ?? 0)) return { state: 'missing' }
  const difference = differenceOf({ ...topic, partitions }, found)
  if (difference !== undefined) return { state: 'conflict', difference }
  // The clock is checked here because a bus inspects every topic before it writes to it.
  if (topic.retentionMs !== undefined && found.config.get('message.timestamp.type') !== 'LogAppendTime') {
    await client.producer.checkClock()
  }
  const warnings = warningsOf(topic, found, settings)
  return warnings.length > 0 ? { state: 'present', warnings } : { state: 'present' }
}

/** A contract's topic that has no order marker is from 0.1.0 or was made by hand, and runs without one. */
export async function inspectMarker(
  { metadata }: KafkaClient,
  marker: TopicResource,
  contractTopic: string,
): Promise<Inspection> {
  // A marker is created before its topic, so looking for the topic first never shows a new topic without its marker.
  const optional = await metadata.exists(contractTopic)
  try {
    return compareMarker(marker.partitions, (await metadata.lookUp(marker.name)).length)
  } catch (error) {
    if (hasCode(error, Code.UNKNOWN_TOPIC_OR_PARTITION)) return { state: 'missing', optional }
    if (!hasCode(error, Code.TOPIC_AUTHORIZATION_FAILED)) throw error
    // The account's ACLs list topics by name, and leave out the marker.
    const warning = 'is hidden from this account, so a change of orderBy may go unnoticed. Allow it Describe.'
    return { state: 'present', warnings: [warning] }
  }
}

/**
 * Warns if commits are not synced to disk. The text continues a sentence that begins with the group's name. It never
 * rejects: many accounts may not see the offsets topic, and some services have none.
 */
export async function offsetsWarningOf(client: KafkaClient): Promise<string | undefined> {
  const found = await describe(client, OFFSETS_TOPIC).catch(() => undefined)
  const warning = found && syncWarningOf(found, 'commits, after which messages run again')
  return warning && `keeps its position in ${OFFSETS_TOPIC}, which ${warning}`
}

async function describe({ admin }: KafkaClient, name: string): Promise<Description> {
  const layout = await admin.describeTopic(name)
  const config = await admin.topicConfig(name).catch((cause: unknown) => {
    if (!hasCode(cause, Code.TOPIC_AUTHORIZATION_FAILED)) throw cause
    const problem = `Kafka does not let this account check the topic ${name}. Allow it DescribeConfigs.`
    throw new WaybillError('BROKER_ERROR', problem, { cause })
  })
  return { name, ...layout, config }
}

/**
 * How long a record may stay in a topic. Kafka deletes a segment when its newest record has reached `retention.ms`, and
 * its oldest may be `segment.ms` older. A topic that does not show its retention may keep records for ever.
 */
export async function replayWindowOf(client: KafkaClient, name: string): Promise<number> {
  const config = await client
    .retry(() => client.admin.topicConfig(name))
    .catch(ignoreCodes(Code.TOPIC_AUTHORIZATION_FAILED))
  const retentionMs = Number(config?.get('retention.ms') ?? UNLIMITED)
  if (retentionMs < 0 || config?.get('cleanup.policy')?.includes('delete') === false) return Infinity
  return retentionMs + Number(config?.get('segment.ms') ?? DEFAULT_SEGMENT_MS)
}

async function partitionsFor(client: KafkaClient, topic: TopicResource): Promise<number | undefined> {
  return topic.partitionsAs === undefined ? topic.partitions : (await client.metadata.lookUp(topic.partitionsAs)).length
}

/** Resolves when the topic can be used. `false`: it was there already. */
export async function createTopic(client: KafkaClient, creator: TopicCreator, topic: TopicResource): Promise<boolean> {
  const { name } = topic
  const partitions = (await partitionsFor(client, topic)) ?? 1
  const created = await creator.create(topic, partitions)
  const grows = !created && topic.partitionsAs !== undefined
  if (grows) await client.admin.createPartitions(name, partitions)
  // Only the controller has answered so far. A partition can be used once its leader has heard of it too.
  await client.metadata.untilApplied(async () => {
    client.metadata.forget(name)
    const leaders = await client.metadata.leadersOf(name)
    if (grows && leaders.length < partitions) throw new Error(`Kafka does not list the new partitions of ${name}`)
    if (topic.markerOf) return
    await Promise.all(leaders.map((_, partition) => client.logs.offsetAt('end', name, partition)))
  })
  return created
}
