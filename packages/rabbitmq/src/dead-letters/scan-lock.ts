import { ignore, sleep, type Clock, type Subscription } from '@waybill/core/transport'
import type { Channel } from 'amqplib'
import type { Client } from '../client/client.js'
import { count } from '../client/count.js'
import { deadLetterQueue, scanLockQueue } from '../topology/names.js'

export const POLL_MS = 25

/**
 * Makes this connection the one reader of a subscription's dead letters, until it ends. Resolves to their number.
 *
 * Whoever is the only consumer of an empty queue has the turn. An exclusive queue would be simpler, but declaring one
 * takes the configure permission, and a quorum queue knows no exclusive consumer.
 */
export async function acquireScanLock(client: Client, subscription: Subscription, patienceMs: number): Promise<number> {
  const { clock, signal } = client
  const deadline = clock.monotonic() + patienceMs
  const channel = await client.channel()
  let locked = false
  do {
    locked ||= await client.request(tryLock(channel, scanLockQueue(subscription)))
    const total = locked
      ? await client.withChannel((own) => countIfIdle(own, deadLetterQueue(subscription), clock))
      : undefined
    if (total !== undefined) return total
    // At random, since two that came together have both stepped back.
    await sleep(clock, Math.ceil(2 * POLL_MS * Math.random()), signal)
  } while (clock.monotonic() < deadline)
  throw new Error(
    `another reader holds the letters in "${deadLetterQueue(subscription)}", or that queue does not answer. ` +
      'RabbitMQ allows one list, redrive or purge at a time: finish one before starting the next',
  )
}

async function tryLock(channel: Channel, lock: string): Promise<boolean> {
  const contenders = async (): Promise<number> => (await channel.checkQueue(lock)).consumerCount
  if ((await contenders()) > 0) return false
  const { consumerTag } = await channel.consume(lock, ignore, { noAck: true })
  if ((await contenders()) === 1) return true
  await channel.cancel(consumerTag)
  return false
}

async function countIfIdle(channel: Channel, queue: string, clock: Clock): Promise<number | undefined> {
  const letters = await count(channel, queue, clock)
  // The letters of the last scan come back a moment after its end. Until then it counts as a consumer.
  if (letters === undefined || letters.consumerCount > 0) return undefined
  if (letters.messageCount > 0) return letters.messageCount
  // The broker also reports zero for a queue without a leader. Only now is it worth the risk of moving a letter.
  return (await channel.get(queue)) === false ? 0 : undefined
}
