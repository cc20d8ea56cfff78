import type { Channel } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { manage, retryNotFound } from '../client/jetstream.js'
import type { StreamConfig, StreamInfo } from '../client/types.js'
import { existingStream, existingSubject } from './names.js'
import { findStream } from './streams.js'
import { covers } from './subjects.js'

/** The stream that holds a channel's live messages, be it Waybill's own or not. */
export async function findLiveStream(client: Client, channel: Channel): Promise<StreamInfo | undefined> {
  const subject = existingSubject(channel)
  const name =
    subject === undefined ? channel.name : (existingStream(channel) ?? (await streamsCapturing(client, subject))[0])
  return name === undefined ? undefined : findStream(client, name)
}

/** As `findLiveStream`, for a stream that has been seen to exist. */
export function liveStream(client: Client, channel: Channel): Promise<StreamInfo> {
  return retryNotFound(client, `the stream of "${channel.contract}"`, () => findLiveStream(client, channel))
}

/** Whether every message in the stream passes one of these filters. No filter at all lets everything pass. */
export function holdsOnly(config: Partial<StreamConfig>, filters: readonly string[]): boolean {
  const { subjects = [], sources = [], mirror, subject_transform } = config
  const stored = mirror || sources.length > 0 || subject_transform ? ['>'] : subjects
  return filters.length === 0 || stored.every((subject) => filters.some((filter) => covers(filter, subject)))
}

export function streamsCapturing(client: Client, subject: string): Promise<string[]> {
  return manage(client, ({ streams }) => streams.names(subject).next())
}
