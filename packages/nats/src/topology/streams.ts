import type { Channel, Inspection } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { manage, streamInfo } from '../client/jetstream.js'
import { DiscardPolicy, StorageType, type StreamConfig, type StreamInfo } from '../client/types.js'
import { isOlder } from '../client/versions.js'
import { Code, tolerating } from '../errors.js'
import { NANOS_PER_MS, UNLIMITED } from '../limits.js'
import { explainAccountLimit } from './account-limits.js'
import { partitionCountIn } from './names.js'
import { dropsOldest, FIRST_SAFE_BYTE_CAP, SIZED_BY_TRANSPORT, type StreamResource } from './plan.js'

export function findStream(client: Client, name: string): Promise<StreamInfo | undefined> {
  return tolerating(streamInfo(client, name), Code.streamNotFound)
}

export async function inspectStream(client: Client, plan: StreamResource): Promise<Inspection> {
  const config = (await findStream(client, plan.name))?.config
  if (config === undefined) return { state: 'missing' }
  const difference =
    subjectDifference(config, plan) ??
    policyDifference(client, config, plan) ??
    sizeDifference(config, plan, client.server.maxPayload)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}

/** Leaves an existing stream of that name as it is. The core inspects it afterwards. */
export async function createStream(client: Client, plan: StreamResource): Promise<void> {
  const { settings } = plan
  const replicas = settings.num_replicas
  const create = async (count: number): Promise<true> => {
    const request = (): Promise<unknown> =>
      manage(client, ({ streams }) => streams.add({ ...settings, num_replicas: count }))
    await tolerating(client.limiter.create(request), Code.streamNameInUse)
    return true
  }
  // Try three replicas first, because through a leaf node only a refusal tells whether JetStream is clustered. A single
  // server may refuse with another code, since it first checks the account's limits against all three replicas.
  const { notClustered, storageExhausted, noTier } = Code
  const singleServerCodes = client.server.isSingle ? [notClustered, storageExhausted, noTier] : [notClustered]
  try {
    if (replicas !== undefined || !(await tolerating(create(3), ...singleServerCodes))) await create(replicas ?? 1)
  } catch (error) {
    throw await explainAccountLimit(client, plan, error)
  }
}

export async function deleteStream(client: Client, name: string): Promise<void> {
  await tolerating(
    manage(client, ({ streams }) => streams.delete(name)),
    Code.streamNotFound,
  )
}

/** How a stream of Waybill's could lose a message of this channel. Without a channel, it must keep messages for ever. */
function lossRisk(client: Client, config: StreamConfig, channel: Channel | undefined): string | undefined {
  if (config.subject_transform) return 'changes the subjects of its messages'
  if ((discardsOld(config) && !dropsOldest(channel)) || config.max_msgs_per_subject > 0) {
    return 'has a size limit at which it drops old messages'
  }
  return storageRisk(config) ?? ageRisk(config, channel?.retentionMs) ?? sendRisk(client, config)
}

export function discardsOld({ discard, max_msgs, max_bytes }: StreamConfig): boolean {
  return discard === DiscardPolicy.Old && (max_msgs > 0 || max_bytes > 0)
}

/** How a stream could forget its messages when its server stops. */
export function storageRisk(config: StreamConfig): string | undefined {
  if (config.storage !== StorageType.File) return 'is kept in memory, not in files'
  const isAsync = 'persist_mode' in config && config.persist_mode === 'async'
  return isAsync ? 'has persist_mode set to async, and so confirms a send before it is written' : undefined
}

export function ageRisk({ max_age }: StreamConfig, retentionMs = Infinity): string | undefined {
  const maxAgeMs = Math.round(max_age / NANOS_PER_MS)
  if (maxAgeMs === 0 || maxAgeMs >= retentionMs) return undefined
  return `has a retention of ${maxAgeMs} ms, not ${retentionMs < Infinity ? `${retentionMs} ms` : 'an unlimited one'}`
}

/** How a stream could fail to confirm a send, or store its resend too. */
export function sendRisk({ settings }: Client, config: StreamConfig): string | undefined {
  if (config.no_ack) return 'confirms no send'
  if (config.sealed) return 'is sealed'
  const windowMs = config.duplicate_window / NANOS_PER_MS
  if (windowMs >= settings.duplicateWindowMs) return undefined
  return `has a duplicate window of ${windowMs} ms, not ${settings.duplicateWindowMs} ms (the option duplicateWindowMs)`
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
  client: Client,
  config: StreamConfig,
  { role, settings: { retention }, channel }: StreamResource,
): string | undefined {
  if (role === 'dead-letters' && config.deny_delete) return 'lets no dead letter be deleted'
  if (config.retention !== retention) return `has the retention policy ${config.retention}, not ${retention}`
  return (channel && capDifference(client, config, channel)) ?? lossRisk(client, config, channel)
}

/**
 * Only a channel's stream may limit message sizes. A retry or dead letter has no sender that could hear of a refusal.
 */
function sizeDifference(
  { max_msg_size: limit }: StreamConfig,
  { channel }: StreamResource,
  maxPayload: number,
): string | undefined {
  if (channel !== undefined || limit <= 0 || limit >= maxPayload) return undefined
  return `has a max_msg_size of ${limit} bytes, less than the server's max_payload of ${maxPayload}`
}

/** With `streamMaxBytes`, a contract without `maxBytes` accepts any size at which the stream refuses new messages. */
function capDifference({ server, settings }: Client, config: StreamConfig, channel: Channel): string | undefined {
  const sized = settings.streamMaxBytes !== undefined || config.metadata?.[SIZED_BY_TRANSPORT] !== undefined
  const refuses = config.discard === DiscardPolicy.New && !isOlder(server.version, FIRST_SAFE_BYTE_CAP)
  const caps = [
    ['messages', config.max_msgs, channel.maxMessages],
    ['bytes', config.max_bytes, channel.maxBytes ?? (sized && refuses ? config.max_bytes : undefined)],
  ] as const
  for (const [unit, found, wanted = UNLIMITED] of caps) {
    const words = (cap: number): string => (cap === UNLIMITED ? `no cap on ${unit}` : `a cap of ${cap} ${unit}`)
    if (found !== wanted) return `has ${words(found)}, where the contract has ${words(wanted)}`
  }
  return dropsOldest(channel) && config.discard !== DiscardPolicy.Old ? 'refuses new events at its cap' : undefined
}
