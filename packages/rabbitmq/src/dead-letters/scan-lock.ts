import { ignore, retry, type Clock, type Subscription } from 'waybill/transport'
import type { AmqpChannel } from '../client/amqplib.js'
import type { Client } from '../client/client.js'
import { count } from '../client/count.js'
import { deadLetterQueue, scanLockQueue } from '../topology/names.js'

export const POLL_MS = 25

/**
 * Makes this connection the one reader of a subscription's dead letters, until it ends. Resolves to their number.
 *
 * The lock is an empty queue, and its only consumer holds it. An exclusive queue would be simpler, but declaring one
 * takes the configure permission, and a quorum queue has no exclusive consumers.
 */
export async function acquireScanLock(client: Client, subscription: Subscription, timeoutMs: number): Promise<number> {
  const { clock, signal } = client
  const queue = deadLetterQueue(subscription)
  const busy = new Error(
    `another reader holds the letters in "${queue}", or that queue does not answer. ` +
      'RabbitMQ allows one list, redrive or purge at a time: finish one before starting the next',
  )
  const lockChannel = await client.channel()
  let locked = false
  const acquire = async (): Promise<number> => {
    locked ||= await client.request(tryLock(lockChannel, scanLockQueue(subscription)))
    const total = locked ? await client.withChannel((channel) => countIfIdle(channel, queue, clock)) : undefined
    if (total === undefined) throw busy
    return total
  }
  // The wait is random, because two scans that try at the same moment both give way.
  const backoff = (): number => Math.ceil(2 * POLL_MS * Math.random())
  return retry(acquire, { clock, signal, timeoutMs, backoff, when: (error) => error === busy }).finally(() =>
    signal.throwIfAborted(),
  )
}

async function tryLock(channel: AmqpChannel, lock: string): Promise<boolean> {
  const contenders = async (): Promise<number> => (await channel.checkQueue(lock)).consumerCount
  if ((await contenders()) > 0) return false
  const { consumerTag } = await channel.consume(lock, ignore, { noAck: true })
  if ((await contenders()) === 1) return true
  await channel.cancel(consumerTag)
  return false
}

async function countIfIdle(channel: AmqpChannel, queue: string, clock: Clock): Promise<number | undefined> {
  const reply = await count(channel, queue, clock)
  // The last scan counts as a consumer until its messages are requeued, a moment after its end.
  if (reply === undefined || reply.consumerCount > 0) return undefined
  if (reply.messageCount > 0) return reply.messageCount
  // A queue without a leader also reports zero, so confirm with a `get`. That comes last, as it can reorder a message.
  return (await channel.get(queue)) === false ? 0 : undefined
}
