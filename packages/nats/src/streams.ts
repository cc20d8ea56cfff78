import type { Channel, Inspection } from '@waybill/core/transport'
import { DiscardPolicy, StorageType, type StreamConfig, type StreamInfo } from 'nats'
import type { Client } from './client.js'
import { Code, tolerating } from './errors.js'
import { askInfo } from './info.js'
import { DEDUP_WINDOW_MS, NANOS_PER_MS, UNLIMITED } from './limits.js'
import { partitionCountIn } from './names.js'
import { dropsOldest, type StreamResource } from './plan.js'

export function findStream(client: Client, name: string): Promise<StreamInfo | undefined> {
  return tolerating(askInfo<StreamInfo>(client, `STREAM.INFO.${name}`), Code.streamNotFound)
}

export async function inspectStream(client: Client, plan: StreamResource): Promise<Inspection> {
  const config = (await findStream(client, plan.name))?.config
  if (config === undefined) return { state: 'missing' }
  const difference =
    subjectDifference(config, plan) ?? policyDifference(config, plan) ?? sizeDifference(config, plan, client.maxPayload)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}

/** Leaves a stream of that name as it is. The inspection that follows tells whether it will do. */
export async function createStream(client: Client, { name, settings }: StreamResource): Promise<void> {
  const replicas = settings.num_replicas
  const create = async (count: number): Promise<true> => {
    await tolerating(client.api(`STREAM.CREATE.${name}`, { ...settings, num_replicas: count }), Code.streamNameInUse)
    return true
  }
  // Nothing that an ordinary user may ask tells whether JetStream is clustered, except this refusal.
  if (replicas !== undefined || !(await tolerating(create(3), Code.notClustered))) await create(replicas ?? 1)
}

export async function deleteStream(client: Client, name: string): Promise<void> {
  await tolerating(client.api(`STREAM.DELETE.${name}`), Code.streamNotFound)
}

/** How a stream could lose a message of this channel or, without one, a copy that must be kept for ever. */
export function lossIn(config: StreamConfig, channel: Channel | undefined): string | undefined {
  if (config.no_ack) return 'confirms no send'
  if (config.sealed) return 'is sealed'
  if (config.subject_transform) return 'changes the subjects of its messages'
  if (config.storage !== StorageType.File) return 'is kept in memory, not in files'
  if ('persist_mode' in config && config.persist_mode === 'async') {
    return 'has persist_mode set to async, and so confirms a send before it is written'
  }
  const maxAgeMs = Math.round(config.max_age / NANOS_PER_MS)
  if (maxAgeMs > 0 && maxAgeMs < (channel?.retentionMs ?? Infinity)) {
    return `has a retention of ${maxAgeMs} ms, not ${channel ? `${channel.retentionMs} ms` : 'an unlimited one'}`
  }
  const dropsOld = config.discard === DiscardPolicy.Old && (config.max_msgs > 0 || config.max_bytes > 0)
  if ((dropsOld && !dropsOldest(channel)) || config.max_msgs_per_subject > 0) {
    return 'has a size limit at which it drops old messages'
  }
  const windowMs = config.duplicate_window / NANOS_PER_MS
  return windowMs < DEDUP_WINDOW_MS ? `has a duplicate window of ${windowMs} ms, not ${DEDUP_WINDOW_MS} ms` : undefined
}

function subjectDifference({ subjects = [] }: Partial<StreamConfig>, plan: StreamResource): string | undefined {
  const absent = plan.settings.subjects.find((subject) => !subjects.includes(subject))
  if (absent === undefined) return undefined
  const found = subjects.map(partitionCountIn).find((count) => count !== undefined)
  const wanted = partitionCountIn(absent)
  if (found === wanted) return `does not take the subject ${absent}`
  if (found === undefined) return 'was created without orderBy'
  return wanted === undefined ? 'was created with orderBy' : `has ${found} partitions, not ${wanted}`
}

function policyDifference(
  config: StreamConfig,
  { role, settings: { retention }, channel }: StreamResource,
): string | undefined {
  if (role === 'dead-letters' && config.deny_delete) return 'lets no letter be deleted'
  if (config.retention !== retention) return `has the retention policy ${config.retention}, not ${retention}`
  return (channel && capDifference(config, channel)) ?? lossIn(config, channel)
}

/** A sender learns that a message is too large. A copy has no sender, and can be as large as the server allows. */
function sizeDifference(
  { max_msg_size: limit }: StreamConfig,
  { channel }: StreamResource,
  maxPayload: number,
): string | undefined {
  if (channel !== undefined || limit <= 0 || limit >= maxPayload) return undefined
  return `has a max_msg_size of ${limit} bytes, less than the server's max_payload of ${maxPayload}`
}

function capDifference(config: StreamConfig, channel: Channel): string | undefined {
  const caps = [
    ['messages', config.max_msgs, channel.maxMessages],
    ['bytes', config.max_bytes, channel.maxBytes],
  ] as const
  for (const [unit, found, wanted = UNLIMITED] of caps) {
    const words = (cap: number): string => (cap === UNLIMITED ? `no cap on ${unit}` : `a cap of ${cap} ${unit}`)
    if (found !== wanted) return `has ${words(found)}, where the contract has ${words(wanted)}`
  }
  return dropsOldest(channel) && config.discard !== DiscardPolicy.Old ? 'refuses new events at its cap' : undefined
}
