/** Judges a stream that someone else made. Each refusal says what to change. */
import { retentionFix, type Channel, type Inspection } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { RetentionPolicy, type StreamConfig } from '../client/types.js'
import { NANOS_PER_MS } from '../limits.js'
import { existingConsumer, existingStream } from './names.js'
import type { SubjectResource } from './plan.js'
import { streamsCapturing } from './stream-lookup.js'
import { ageRisk, discardsOld, findStream, sendRisk, storageRisk } from './streams.js'
import { covers, overlaps } from './subjects.js'

/** Messages are sent to the stream that captures the subject. They are read there too, unless `stream` names another. */
export async function inspectSubject(client: Client, { name: subject, channel }: SubjectResource): Promise<Inspection> {
  const named = existingStream(channel)
  const capturing = await streamsCapturing(client, subject)
  const name = named ?? capturing[0]
  if (named === undefined && capturing.length > 1) {
    return { state: 'conflict', difference: `is more than one: ${capturing.join(' and ')}. Name one as \`stream\`` }
  }
  const configOf = async (stream?: string): Promise<StreamConfig | undefined> =>
    stream === undefined ? undefined : (await findStream(client, stream))?.config
  const read = await configOf(name)
  if (read === undefined) return { state: 'missing' }
  // Nothing is sent to a subject with a wildcard.
  const written = /[*>]/.test(subject) ? undefined : capturing[0] === name ? read : await configOf(capturing[0])
  const difference =
    about(read, readingRisk(read, channel)) ??
    (written && about(written, durabilityRisk(written) ?? sendRisk(client, written)))
  if (difference !== undefined) return { state: 'conflict', difference }
  const limit = about(read, droppingLimit(read))
  return { state: 'present', ...(limit && { warnings: [`${limit}, so a group that is behind can miss events.`] }) }
}

/** Why a consumer of this subject would never get a message from the stream, or only some. */
export function subjectMismatch(config: Partial<StreamConfig> & { name: string }, subject: string): string | undefined {
  const { name, subjects = [], sources = [], mirror, subject_transform: transform } = config
  const captures = subjects.some((each) => overlaps(each, subject))
  if (!transform) {
    return captures || mirror || sources.length > 0 ? undefined : `would read ${name}, which never holds ${subject}`
  }
  // A function in the destination can give any number of words.
  const stored = transform.dest.replace(/[^.]*(\{\{|\$\d).*/, '>')
  const isRenamed = captures && overlaps(transform.src || '>', subject) && !covers(subject, stored)
  const fix = `give natsSubject() the subject as it is stored, and { stream: '${name}' }`
  return isRenamed ? `would miss what ${name} stores under ${transform.dest}: ${fix}` : undefined
}

function about({ name }: StreamConfig, text: string | undefined): string | undefined {
  return text && `(${name}) ${text}`
}

function readingRisk(config: StreamConfig, channel: Channel): string | undefined {
  const age = ageRisk(config, channel.retentionMs)
  return (
    (channel.kind === 'event' ? eventRisk(config) : commandRisk(config, channel)) ??
    durabilityRisk(config) ??
    (age && `${age}: raise its max_age, or ${retentionFix(config.max_age / NANOS_PER_MS)}`)
  )
}

function durabilityRisk(config: StreamConfig): string | undefined {
  const risk = storageRisk(config)
  return risk && `${risk}: give the contract \`durability: 'transient'\`, which promises no more than that`
}

function eventRisk({ retention }: StreamConfig): string | undefined {
  if (retention !== RetentionPolicy.Workqueue) return undefined
  return 'is a work queue, which only one group can read: make the contract a command'
}

/** A stream may drop old events, as it does for its other readers, but no command. */
function commandRisk(config: StreamConfig, channel: Channel): string | undefined {
  if (config.retention === RetentionPolicy.Interest && !existingConsumer({ channel, group: undefined })) {
    return 'drops a command for which it has no consumer, and natsSubject() names no `consumer`'
  }
  const limit = droppingLimit(config)
  const setting = config.max_msgs_per_subject > 0 ? 'discard: new and discard_new_per_subject' : 'discard: new'
  return limit && `${limit}: set ${setting} on it, or make the contract an event`
}

function droppingLimit(config: StreamConfig): string | undefined {
  const { max_msgs_per_subject: perSubject, discard_new_per_subject: refuses } = config
  if (perSubject > 0 && !refuses) return `drops old messages of a subject beyond ${perSubject}`
  return discardsOld(config) ? 'drops old messages at a size limit' : undefined
}
