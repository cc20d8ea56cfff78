import type { Channel, Inspection } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { manage, retryNotFound } from '../client/jetstream.js'
import { RetentionPolicy, type StreamConfig, type StreamInfo } from '../client/types.js'
import { existingConsumer, existingSubject } from './names.js'
import type { SubjectResource } from './plan.js'
import { findStream, lossRisk } from './streams.js'

/** The stream that holds a channel's live messages, be it Waybill's own or not. */
export async function findLiveStream(client: Client, channel: Channel): Promise<StreamInfo | undefined> {
  const subject = existingSubject(channel)
  const [name] = subject === undefined ? [channel.name] : await streamsCapturing(client, subject)
  return name === undefined ? undefined : findStream(client, name)
}

/** As `findLiveStream`, for a stream that has been seen to exist. */
export function liveStream(client: Client, channel: Channel): Promise<StreamInfo> {
  return retryNotFound(client, `the stream of "${channel.contract}"`, () => findLiveStream(client, channel))
}

export async function inspectSubject(client: Client, { name: subject, channel }: SubjectResource): Promise<Inspection> {
  const [name, other] = await streamsCapturing(client, subject)
  if (other !== undefined) return { state: 'conflict', difference: `is more than one: ${name} and ${other}` }
  const config = name === undefined ? undefined : (await findStream(client, name))?.config
  if (config === undefined) return { state: 'missing' }
  const difference = mismatch(config, channel) ?? lossRisk(client, config, channel)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference: `(${name}) ${difference}` }
}

/** Whether every message in the stream is one of this subject. */
export function holdsOnly({ subjects, sources }: Partial<StreamConfig>, subject: string): boolean {
  return subjects?.length === 1 && subjects[0] === subject && !sources?.length
}

function streamsCapturing(client: Client, subject: string): Promise<string[]> {
  return manage(client, ({ streams }) => streams.names(subject).next())
}

function mismatch(config: StreamConfig, channel: Channel): string | undefined {
  if (channel.kind === 'event') {
    return config.retention === RetentionPolicy.Workqueue ? 'is a work queue, which only one group can read' : undefined
  }
  if (config.retention !== RetentionPolicy.Interest || existingConsumer({ channel, group: undefined })) return undefined
  return 'drops a command for which it has no consumer, and natsSubject() names no `consumer`'
}
