import type { Channel, Inspection, Resource, Subscription } from '@waybill/core/transport'
import { DiscardPolicy, RetentionPolicy, StorageType, type StreamConfig, type StreamInfo } from 'nats'
import type { Client } from './client.js'
import { Code, tolerating } from './errors.js'
import { DEDUP_WINDOW_MS, NANOS_PER_MS } from './limits.js'
import { channelSubject, deadLetterNames, partitionCountIn, waitingRoom } from './names.js'

export interface StreamResource extends Resource {
  readonly kind: 'stream'
  readonly subjects: readonly [string, ...string[]]
  readonly retention: RetentionPolicy
  /** The least time for which a message must be kept. Absent: there is no limit. */
  readonly keepMs?: number
  /** Whether a new stream drops messages after that time, or keeps them until they are acknowledged or removed. */
  readonly expires: boolean
}

export function channelStream(channel: Channel): StreamResource {
  const isCommand = channel.kind === 'command'
  return {
    kind: 'stream',
    name: channel.name,
    role: isCommand ? 'source' : 'support',
    subjects: [channelSubject(channel, '*')],
    retention: isCommand ? RetentionPolicy.Workqueue : RetentionPolicy.Limits,
    keepMs: channel.retentionMs,
    expires: !isCommand,
  }
}

export function waitingStream(subscription: Subscription): StreamResource {
  const { stream, subject } = waitingRoom(subscription)
  const retention = RetentionPolicy.Workqueue
  return { kind: 'stream', name: stream, role: 'support', subjects: [subject], retention, expires: false }
}

export function deadLetterStream(subscription: Subscription): StreamResource {
  const { stream, letters, bodies } = deadLetterNames(subscription)
  const retention = RetentionPolicy.Limits
  return { kind: 'stream', name: stream, role: 'dead-letters', subjects: [letters, bodies], retention, expires: false }
}

export function findStream(client: Client, name: string): Promise<StreamInfo | undefined> {
  return tolerating(client.api<StreamInfo>(`STREAM.INFO.${name}`), Code.streamNotFound)
}

export async function inspectStream(client: Client, plan: StreamResource): Promise<Inspection> {
  const info = await findStream(client, plan.name)
  if (info === undefined) return { state: 'missing' }
  const difference = subjectDifference(info.config, plan) ?? policyDifference(info.config, plan)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}

/** Leaves a stream of that name as it is. The inspection that follows tells whether it will do. */
export async function createStream(client: Client, plan: StreamResource, replicas: number | undefined): Promise<void> {
  const create = async (count: number): Promise<true> => {
    const config: Partial<StreamConfig> = {
      name: plan.name,
      subjects: [...plan.subjects],
      retention: plan.retention,
      storage: StorageType.File,
      // Should an operator add a size limit, new messages are refused and old ones stay.
      discard: DiscardPolicy.New,
      // The server refuses an age limit below the duplicate window.
      max_age: plan.expires ? Math.max(plan.keepMs ?? 0, DEDUP_WINDOW_MS) * NANOS_PER_MS : 0,
      duplicate_window: DEDUP_WINDOW_MS * NANOS_PER_MS,
      num_replicas: count,
    }
    await tolerating(client.api(`STREAM.CREATE.${plan.name}`, config), Code.streamNameInUse)
    return true
  }
  // Nothing that an ordinary user may ask tells whether JetStream is clustered, except this refusal.
  if (replicas !== undefined || !(await tolerating(create(3), Code.notClustered))) await create(replicas ?? 1)
}

export async function deleteStream(client: Client, name: string): Promise<void> {
  await tolerating(client.api(`STREAM.DELETE.${name}`), Code.streamNotFound)
}

function subjectDifference({ subjects = [] }: Partial<StreamConfig>, plan: StreamResource): string | undefined {
  const absent = plan.subjects.find((subject) => !subjects.includes(subject))
  if (absent === undefined) return undefined
  const found = subjects.map(partitionCountIn).find((count) => count !== undefined)
  const wanted = partitionCountIn(absent)
  if (found === wanted) return `does not take the subject ${absent}`
  if (found === undefined) return 'was created without orderBy'
  return wanted === undefined ? 'was created with orderBy' : `has ${found} partitions, not ${wanted}`
}

function policyDifference(config: StreamConfig, plan: StreamResource): string | undefined {
  if (config.retention !== plan.retention) return `has the retention policy ${config.retention}, not ${plan.retention}`
  if (config.storage !== StorageType.File) return 'is kept in memory, not in files'
  const maxAgeMs = Math.round(config.max_age / NANOS_PER_MS)
  if (maxAgeMs > 0 && maxAgeMs < (plan.keepMs ?? Infinity)) {
    return `has a retention of ${maxAgeMs} ms, not ${plan.keepMs === undefined ? 'an unlimited one' : `${plan.keepMs} ms`}`
  }
  const dropsOld = config.discard === DiscardPolicy.Old && (config.max_msgs > 0 || config.max_bytes > 0)
  if (dropsOld || config.max_msgs_per_subject > 0) return 'has a size limit at which it drops old messages'
  const windowMs = config.duplicate_window / NANOS_PER_MS
  return windowMs < DEDUP_WINDOW_MS ? `has a duplicate window of ${windowMs} ms, not ${DEDUP_WINDOW_MS} ms` : undefined
}
