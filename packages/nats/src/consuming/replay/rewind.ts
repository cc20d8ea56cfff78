import { WaybillError, type Position, type Subscription } from 'waybill/transport'
import type { Client } from '../../client/client.js'
import { NANOS_PER_MS } from '../../limits.js'
import {
  createDurable,
  deleteDurable,
  describeDurable,
  firstUnhandled,
  lastDelivered,
} from '../../topology/durables.js'
import { createLiveDurables } from '../../topology/live-durables.js'
import { existingConsumer, bookmarkOf, liveDurables, type Durable } from '../../topology/names.js'
import { liveStream } from '../../topology/stream-lookup.js'
import { hasWorkers } from '../presence.js'
import { replayStart } from './replay.js'

/** Each durable needs a bookmark while it is replaced, and a stream has a limit on its consumers. */
const DURABLES_AT_ONCE = 16

/**
 * A durable's start cannot be changed, so it is deleted and created again. A second durable, the bookmark, holds the
 * new start meanwhile. If this process dies, the next one that finds the durable missing creates it from the bookmark.
 */
export async function rewind(
  client: Client,
  subscription: Subscription,
  to: Position,
  leaseMs: number,
): Promise<'done' | 'active'> {
  const { channel } = subscription
  const adopted = existingConsumer(subscription)
  if (adopted !== undefined) {
    const problem = `A rewind would replace the consumer ${adopted}, which is not Waybill's`
    throw new WaybillError('UNSUPPORTED', `${problem}. Start a new group of "${channel.contract}" with \`from\`.`)
  }
  const stream = await liveStream(client, channel)
  const target = await replayStart(client, channel, stream, to)
  if (await hasWorkers(client, subscription)) return 'active'
  // An earlier rewind may have been interrupted.
  await createLiveDurables(client, subscription, leaseMs)
  const durables = liveDurables(subscription, stream.config.name)
  while (durables.length > 0) {
    await Promise.all(
      durables.splice(0, DURABLES_AT_ONCE).map((each) => moveBack(client, each, target, channel.ordered)),
    )
  }
  return 'done'
}

async function moveBack(client: Client, durable: Durable, target: number, ordered: boolean): Promise<void> {
  const info = await describeDurable(client, durable)
  if (target > lastDelivered(info)) return
  const start = Math.min(target, firstUnhandled(info))
  const options = { ordered, leaseMs: (info.config.ack_wait ?? 0) / NANOS_PER_MS, start }
  await createDurable(client, bookmarkOf(durable), options)
  await deleteDurable(client, durable)
  await createDurable(client, durable, options)
  await deleteDurable(client, bookmarkOf(durable))
}
