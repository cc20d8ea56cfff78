/**
 * Compares a topic as Kafka describes it with its plan. A hosted service may ignore a requested setting, so only the
 * description counts.
 */
import { retentionFix } from 'waybill/transport'
import type { TopicLayout } from '../client/index.js'
import { MIN_TOMBSTONE_MS, UNLIMITED } from '../limits.js'
import type { Settings } from '../options.js'
import { createdAs, LEGACY_ORDER_MARK } from './order-marker.js'
import type { TopicResource } from './resources.js'
import { DEFAULT_REPLICAS, minMessageBytesOf, policyOf } from './topic-config.js'

export interface Description extends TopicLayout {
  readonly name: string
  /** Without the settings whose value Kafka does not show. */
  readonly config: ReadonlyMap<string, string>
}

/**
 * Why the contract cannot run on this topic, if it cannot. A setting that Kafka does not show reads as NaN, and so
 * never conflicts.
 */
export function differenceOf(topic: TopicResource, { partitions, config }: Description): string | undefined {
  const ordered = LEGACY_ORDER_MARK.get(config.get('delete.retention.ms') ?? '')
  if (topic.ordered !== undefined && ordered === !topic.ordered) return createdAs(ordered)
  if (topic.partitions !== undefined && partitions !== topic.partitions) {
    return `has ${partitions} partitions, not ${topic.partitions}`
  }
  if (topic.existing) return existingDifferenceOf(topic, config)
  const policy = config.get('cleanup.policy') ?? policyOf(topic)
  if (policy !== policyOf(topic)) return `has cleanup.policy=${policy}, not ${policyOf(topic)}`
  const retentionMs = Number(config.get('retention.ms'))
  if (retentionMs >= 0 && retentionMs < (topic.retentionMs ?? 0)) {
    return `has a retention of ${retentionMs} ms (retention.ms), less than ${topic.retentionMs ?? 0}`
  }
  const cap = Math.max(UNLIMITED, Number(config.get('retention.bytes')))
  if (topic.retentionBytes !== undefined && !Number.isNaN(cap) && cap !== topic.retentionBytes) {
    const needed = `${capText(topic.retentionBytes)} (retention.bytes=${topic.retentionBytes})`
    return `has ${capText(cap)}, where the contract needs ${needed}`
  }
  const [maxBytes, minBytes] = [Number(config.get('max.message.bytes')), minMessageBytesOf(topic)]
  if (maxBytes < minBytes) return `has max.message.bytes=${maxBytes}, less than ${minBytes}`
  return undefined
}

/**
 * An existing topic may limit the size of a message, since it gets no copies and a send that is too large is refused.
 * It may cap or compact events, as it does for its other readers.
 */
function existingDifferenceOf(topic: TopicResource, config: Description['config']): string | undefined {
  const { retentionMs: neededMs = 0, holdsCommands } = topic
  const retentionMs = Number(config.get('retention.ms'))
  const deletes = config.get('cleanup.policy')?.includes('delete') !== false
  if (deletes && retentionMs >= 0 && retentionMs < neededMs) {
    const fix = `raise that, or ${retentionFix(retentionMs)}`
    return `has a retention of ${retentionMs} ms (retention.ms), less than ${neededMs}: ${fix}`
  }
  if (!holdsCommands) return undefined
  const cap = Number(config.get('retention.bytes'))
  if (deletes && cap >= 0) {
    return `has ${capText(cap)}, which can drop a command: set retention.bytes=-1, or make the contract an event`
  }
  if (isCompacted(config) && !(Number(config.get('min.compaction.lag.ms')) >= neededMs)) {
    const fix = `set min.compaction.lag.ms=${neededMs}, or make the contract an event`
    return `has cleanup.policy=compact, by which a command can replace an unhandled one of its key: ${fix}`
  }
  return undefined
}

function isCompacted(config: Description['config']): boolean {
  return config.get('cleanup.policy')?.includes('compact') === true
}

function capText(retentionBytes: number): string {
  return retentionBytes === UNLIMITED ? 'no cap' : `a cap of ${retentionBytes} bytes for each partition`
}

/**
 * What weakens a promise on this topic without being a conflict. Each text continues a sentence that begins with the
 * topic's name.
 */
export function warningsOf(topic: TopicResource, found: Description, settings: Settings): string[] {
  const { config } = found
  const warnings = topic.transient ? [] : replicationWarningsOf(found, settings)
  const needed = [
    'cleanup.policy',
    ...(topic.existing ? [] : ['max.message.bytes']),
    ...(topic.retentionMs === undefined ? [] : ['retention.ms']),
    ...(topic.retentionBytes === undefined && !topic.holdsCommands ? [] : ['retention.bytes']),
  ]
  const hidden = needed.filter((name) => !config.has(name))
  if (hidden.length > 0)
    warnings.push(`does not show its ${hidden.join(' or ')}, which Waybill therefore cannot check.`)
  if (topic.existing && !topic.holdsCommands && !topic.transient && isCompacted(config)) {
    warnings.push('is compacted, so a group that is behind may get only the latest event of each key.')
  }
  const expires = topic.retentionMs !== undefined && Number(config.get('retention.ms')) >= 0
  // An existing topic gets no such warning, because its other readers may depend on the producers' timestamps.
  if (expires && !topic.existing && config.get('message.timestamp.type') === 'CreateTime') {
    const risk = "counts retention by the senders' clocks, so a slow clock can expire messages early."
    warnings.push(`${risk} ${fix(found, 'message.timestamp.type=LogAppendTime')}`)
  }
  const tombstoneMs = Number(config.get('delete.retention.ms'))
  if (topic.retentionMs === undefined && tombstoneMs >= 0 && tombstoneMs < MIN_TOMBSTONE_MS) {
    const risk = `keeps tombstones for only ${tombstoneMs} ms, so stats can count dead letters that are gone.`
    warnings.push(`${risk} ${fix(found, `delete.retention.ms=${MIN_TOMBSTONE_MS}`)}`)
  }
  return warnings
}

function replicationWarningsOf(found: Description, { replicas: asked, topicConfig }: Settings): string[] {
  const { replicas, brokers, config } = found
  const warnings: string[] = []
  const wanted = asked ?? Math.min(DEFAULT_REPLICAS, brokers)
  if (replicas < wanted) {
    const count = replicas === 1 ? '1 replica' : `${replicas} replicas`
    warnings.push(`has ${count}, not ${wanted}. Add replicas with kafka-reassign-partitions.sh.`)
  }
  const minInSync = Number(config.get('min.insync.replicas'))
  if (replicas > 1 && minInSync >= replicas && String(minInSync) !== topicConfig['min.insync.replicas']) {
    const risk = `needs all of its ${replicas} replicas for a write, so one broker's restart stops sends.`
    const remedy = replicas === 2 ? 'min.insync.replicas=1,flush.messages=1' : `min.insync.replicas=${replicas - 1}`
    warnings.push(`${risk} ${fix(found, remedy)}`)
  }
  const unsynced = syncWarningOf(found, 'confirmed messages')
  if (unsynced !== undefined) warnings.push(unsynced)
  if (replicas > 1 && config.get('unclean.leader.election.enable') === 'true') {
    const risk = 'allows unclean leader elections, which lose confirmed messages.'
    warnings.push(`${risk} ${fix(found, 'unclean.leader.election.enable=false')}`)
  }
  return warnings
}

/**
 * Warns if the topic can confirm a write that is only in one broker's memory. `stake` names what a power cut would
 * lose.
 */
export function syncWarningOf(found: Description, stake: string): string | undefined {
  const { replicas, config } = found
  if (replicas > 1 && config.get('min.insync.replicas') !== '1') return undefined
  const risk = `can confirm a write that only one broker holds, before it is on disk, so a power cut can lose ${stake}.`
  // Redpanda has no flush.messages, and syncs unless it is told to cache.
  if (config.get('write.caching') === 'true') return `${risk} ${fix(found, 'write.caching=false')}`
  if (config.has('write.caching') || config.get('flush.messages') === '1') {
    return undefined
  }
  return `${risk} ${fix(found, replicas > 2 ? 'min.insync.replicas=2' : 'flush.messages=1')}`
}

function fix({ name }: Description, config: string): string {
  return `To fix it: kafka-configs.sh --bootstrap-server HOST:PORT --alter --topic ${name} --add-config ${config}`
}
