import type { Channel, Replies } from 'amqplib'
import type { Clock } from 'waybill/transport'

/** How long the broker waits for a quorum queue to count its messages. */
const COUNT_TIMEOUT_MS = 250
const TRIES = 4

/** A queue's consumers, and the messages that none of them holds. Absent if the queue was too slow to answer. */
export type Count = Replies.AssertQueue | undefined

/** The broker reports zeros for a queue that does not answer it in time, so zeros that come late are not believed. */
export async function count(channel: Channel, queue: string, clock: Clock): Promise<Count> {
  // On a slow network every reply is late. A request that involves no queue measures the network alone.
  const roundTripMs = async (): Promise<number> => {
    const askedAt = clock.monotonic()
    await channel.prefetch(0)
    return clock.monotonic() - askedAt
  }
  for (let tries = 0; tries < TRIES; tries++) {
    const askedAt = clock.monotonic()
    const reply = await channel.checkQueue(queue)
    const tookMs = clock.monotonic() - askedAt
    if (reply.messageCount + reply.consumerCount > 0 || tookMs < COUNT_TIMEOUT_MS) return reply
    // The shorter of two round trips, so that one late reply is not taken for a slow network.
    if (tookMs - Math.min(await roundTripMs(), await roundTripMs()) < COUNT_TIMEOUT_MS / 2) return reply
  }
  return undefined
}
