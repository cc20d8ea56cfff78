/** The settings with which Waybill creates a topic. */
import { METADATA_RESERVE_BYTES, WaybillError } from 'waybill/transport'
import { DAY_MS, HOSTED, SEGMENT_BYTES, UNLIMITED } from '../limits.js'
import type { TopicResource } from './resources.js'

export const DEFAULT_REPLICAS = 3

export const TRANSIENT_RETENTION_MS = 600_000

/** The option `topicConfig`. */
type Overrides = Readonly<Record<string, string | null>>

export interface TopicSetting {
  readonly name: string
  /** The preferred value first. The others are fallbacks for a cluster that refuses it. */
  readonly values: readonly string[]
  /** For the log: the consequence of leaving the setting out. Absent: the setting is required. */
  readonly without?: string | undefined
}

export function policyOf(topic: TopicResource): string {
  return topic.retentionMs === undefined ? 'compact' : 'delete'
}

/** The lowest `max.message.bytes` with which a topic takes every message that Waybill sent, or a copy of it. */
export function minMessageBytesOf({ maxMessageBytes, originalBytes }: TopicResource): number {
  return originalBytes === undefined ? maxMessageBytes : originalBytes + METADATA_RESERVE_BYTES
}

/**
 * A majority of the replicas, but one of two: a minimum of two would stop all sends whenever either broker restarts.
 */
export function minInSyncOf(replicas: number, overrides: Overrides): number {
  return Number(overrides['min.insync.replicas'] ?? (replicas === 2 ? 1 : Math.floor(replicas / 2) + 1))
}

/** Waybill's settings, with the option `topicConfig` laid over them. */
export function settingsOf(topic: TopicResource, replicas: number, overrides: Overrides): TopicSetting[] {
  const own = ownSettingsOf(topic, minInSyncOf(replicas, overrides))
  // Some services apply `retention.ms` to a compacted topic too, and a dead letter must never expire.
  const applies = (name: string): boolean => name !== 'retention.ms' || topic.retentionMs !== undefined
  const given = Object.entries(overrides).filter(([name, value]) => value === null || applies(name))
  return [
    ...own.filter(({ name }) => !given.some(([other]) => other === name)),
    ...given.flatMap(([name, value]) => (value === null ? [] : { name, values: [value] })),
  ]
}

/** Every setting whose broker default could break a promise. */
function ownSettingsOf(topic: TopicResource, minInSync: number): TopicSetting[] {
  const { retentionMs, retentionBytes = UNLIMITED, maxMessageBytes, transient } = topic
  const settings: TopicSetting[] = []
  const set = (name: string, values: (string | number)[], without?: string): void =>
    void settings.push({ name, values: [...new Set(values.map(String))], without })

  set('cleanup.policy', [policyOf(topic)])
  set('retention.ms', [retentionMs ?? UNLIMITED])
  set('retention.bytes', [retentionBytes])
  const belowCeiling = Math.max(minMessageBytesOf(topic), Math.min(maxMessageBytes, HOSTED.maxMessageBytes))
  set('max.message.bytes', [maxMessageBytes, belowCeiling])
  set('min.insync.replicas', [minInSync], "The cluster's own minimum applies.")
  set('unclean.leader.election.enable', ['false'], "The cluster's own rule for elections applies.")
  // With a minimum of 1, one broker may hold the only copy of a confirmed message, so it must sync first.
  if (minInSync === 1 && !transient) set('flush.messages', [1], 'The cluster decides when a message reaches the disk.')
  if (retentionMs === undefined) {
    set('max.compaction.lag.ms', [7 * DAY_MS], 'A purged dead letter may stay on the disk for longer.')
    set('delete.retention.ms', [DAY_MS], 'The cluster decides how long a tombstone is kept.')
  } else {
    // Retention counts from the records' timestamps, so it must not depend on a sender's clock.
    set('message.timestamp.type', ['LogAppendTime'], "Retention may count by the senders' clocks.")
  }
  // Kafka removes only whole segments, so a capped topic needs small ones. But it refuses a batch that is larger than a
  // segment.
  if (retentionBytes !== UNLIMITED) {
    const eighth = Math.min(Math.ceil(retentionBytes / 8), SEGMENT_BYTES.max)
    const bytes = Math.max(SEGMENT_BYTES.min, maxMessageBytes, eighth)
    const without = "A partition can exceed its share of maxBytes by a segment of the cluster's size."
    set('segment.bytes', [bytes, Math.max(bytes, HOSTED.minSegmentBytes)], without)
  }
  if (transient) {
    set('segment.ms', [TRANSIENT_RETENTION_MS, HOSTED.minSegmentMs], 'Transient messages are removed later.')
  }
  return settings
}

/** Throws `UNSUPPORTED` if a value of `topicConfig`, which may suit other topics, would break a promise on this one. */
export function checkOverrides(topic: TopicResource, overrides: Overrides): void {
  const refuse = (name: string, need: string): never => {
    const what = overrides[name] === null ? `removes ${name}` : `sets ${name}=${String(overrides[name])}`
    throw new WaybillError('UNSUPPORTED', `Kafka's topicConfig ${what}, but the topic ${topic.name} needs ${need}.`)
  }
  const requireAtLeast = (name: string, min: number): void => {
    const value = Number(overrides[name] ?? min)
    if (value !== UNLIMITED && value < min) refuse(name, `at least ${min}`)
  }
  requireAtLeast('retention.ms', topic.retentionMs ?? 0)
  requireAtLeast('max.message.bytes', minMessageBytesOf(topic))
  requireAtLeast('segment.bytes', minMessageBytesOf(topic))
  if (overrides['retention.bytes'] === null && (topic.retentionBytes ?? UNLIMITED) !== UNLIMITED) {
    refuse('retention.bytes', 'it for maxBytes')
  }
}
