import type { Clock } from '@waybill/core/transport'
import type { Channel, Replies } from 'amqplib'
import { COUNT_TIMEOUT_MS } from '../limits.js'

const TRIES = 4

/** A queue's consumers, and the messages that none of them holds. Absent if the queue was too slow to tell. */
export type Count = Replies.AssertQueue | undefined

/** The broker makes up zeros for a queue that does not answer in time. Only their lateness gives them away. */
export async function count(channel: Channel, queue: string, clock: Clock): Promise<Count> {
  for (let tries = 0; tries < TRIES; tries++) {
    const askedAt = clock.monotonic()
    const reply = await channel.checkQueue(queue)
    const tookMs = clock.monotonic() - askedAt
    if (reply.messageCount + reply.consumerCount > 0 || tookMs < COUNT_TIMEOUT_MS) return reply
    // The shorter of two, so that one hiccup does not pass for distance.
    const linkMs = Math.min(await roundTripMs(channel, clock), await roundTripMs(channel, clock))
    if (tookMs - linkMs < COUNT_TIMEOUT_MS / 2) return reply
  }
  return undefined
}

/** On a slow link every reply is late. This request involves no queue. */
async function roundTripMs(channel: Channel, clock: Clock): Promise<number> {
  const askedAt = clock.monotonic()
  await channel.prefetch(0)
  return clock.monotonic() - askedAt
}
