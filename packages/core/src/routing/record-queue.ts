import type { Subscription } from '../contracts/channel.js'
import type { DeadLetterQueue } from '../transport/spi/dead-letters.js'
import type { Session } from './link.js'

/**
 * Works on a queue of the core's own records. Every broker can keep and list dead letters, so such records are the dead
 * letters of a subscription that has nothing else. The queue is set up on first use.
 */
export async function withRecordQueue<T>(
  { connection, provisioner }: Session,
  storage: Subscription,
  work: (queue: DeadLetterQueue) => Promise<T>,
): Promise<T> {
  try {
    await provisioner.deadLettersOnly(storage)
    return await work(connection.deadLetters(storage))
  } catch (error) {
    provisioner.forget(storage.channel, storage)
    throw error
  }
}
