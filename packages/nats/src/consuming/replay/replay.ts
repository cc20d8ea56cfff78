import { WaybillError, type Channel, type Position } from 'waybill/transport'
import type { Client } from '../../client/client.js'
import { findMessage } from '../../client/stored-messages.js'
import { RetentionPolicy, type StreamInfo } from '../../client/types.js'
import { NANOS_PER_MS } from '../../limits.js'
import { channelSubject } from '../../topology/names.js'
import { ORDERED_AGE_FACTOR } from '../../topology/plan.js'
import { liveStream } from '../../topology/stream-lookup.js'

/** The sequence at which a replay of the channel from `position` starts. Throws if its stream allows none. */
export function replayStart(client: Client, channel: Channel, stream: StreamInfo, position: Position): Promise<number> {
  const { name, retention, max_age } = stream.config
  if (retention !== RetentionPolicy.Limits) {
    const problem = `its stream ${name} has the retention policy ${retention}, and keeps no handled event`
    throw new WaybillError('UNSUPPORTED', `"${channel.contract}" cannot be replayed: ${problem}.`)
  }
  const reachMs = channel.ordered && max_age > 0 ? max_age / NANOS_PER_MS / ORDERED_AGE_FACTOR : Infinity
  const time = Math.max(position === 'beginning' ? -Infinity : position, client.context.clock.now() - reachMs)
  return sequenceAt(client, stream, channelSubject(channel, '*'), time)
}

/** Only a stream with limits retention keeps handled events, so any other's `max_age` is ignored. */
export async function replayWindowOf(client: Client, channel: Channel): Promise<number> {
  const config = channel.transient ? undefined : (await liveStream(client, channel)).config
  if (config?.retention !== RetentionPolicy.Limits) return channel.retentionMs
  return config.max_age > 0 ? Math.ceil(config.max_age / NANOS_PER_MS) : Infinity
}

/** Finds the first sequence at or after `time` by binary search. The server could tell it only to a new consumer. */
async function sequenceAt(
  client: Client,
  { config, state }: StreamInfo,
  subject: string,
  time: number,
): Promise<number> {
  let low = Math.max(1, state.first_seq)
  let high = state.last_seq + 1
  while (low < high) {
    const middle = Math.floor((low + high) / 2)
    const stored = await findMessage(client, config.name, { seq: middle, next_by_subj: subject })
    if (stored === undefined || Date.parse(stored.time) >= time) high = middle
    else low = stored.seq + 1
  }
  return low
}
