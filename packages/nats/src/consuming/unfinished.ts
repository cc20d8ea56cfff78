import { hasQueue, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { findMessage } from '../client/stored-messages.js'
import type { StreamInfo } from '../client/types.js'
import { describeDurable, lastDelivered } from '../topology/durables.js'
import { channelSubject, delayStreamNames, existingSubject, liveDurables } from '../topology/names.js'
import { liveStream } from '../topology/stream-lookup.js'
import { findStream } from '../topology/streams.js'

/**
 * Counts what a subscription has not acknowledged. A message moves from the live stream to the delay stream and never
 * back, so reading them in that order counts one that is moving at least once. Stats read both at the same time.
 */
export async function countUnfinished(client: Client, subscription: Subscription): Promise<number | undefined> {
  const { channel } = subscription
  if (channel.transient) return undefined
  const stream = await liveStream(client, channel)
  // A work queue holds just what is unfinished, also before its first consumer exists.
  const isOwnWorkQueue = channel.kind === 'command' && existingSubject(channel) === undefined
  const live = isOwnWorkQueue ? stream.state.messages : await countInDurables(client, subscription, stream)
  if (!hasQueue(subscription, 'retry')) return live
  return live + ((await findStream(client, delayStreamNames(subscription).stream))?.state.messages ?? 0)
}

async function countInDurables(client: Client, subscription: Subscription, stream: StreamInfo): Promise<number> {
  const { name } = stream.config
  const infos = await Promise.all(liveDurables(subscription, name).map((durable) => describeDurable(client, durable)))
  const count = infos.reduce((total, info) => total + info.num_pending + info.num_ack_pending, 0)
  if (count > 0) return count
  // A durable hears of a new message only after the stream has confirmed it, so a zero is checked against the stream.
  const behind = infos.filter((info) => lastDelivered(info) < stream.state.last_seq)
  const unheard = await Promise.all(
    behind.map(async (info) => {
      const subject = info.config.filter_subject ?? channelSubject(subscription.channel, '*')
      const next = await findMessage(client, name, { seq: lastDelivered(info) + 1, next_by_subj: subject })
      // An older message may lie before the durable's start.
      return next !== undefined && Date.parse(next.time) >= Date.parse(info.created)
    }),
  )
  return unheard.filter(Boolean).length
}
