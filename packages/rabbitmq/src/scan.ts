import { deferred, ignore, sleep, unlessAborted, type Clock, type Subscription } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { Client } from './client.js'
import { hasReplyCode, RESOURCE_LOCKED } from './errors.js'
import { Inlet } from './inlet.js'
import { deadLetterQueue, scanLockQueue } from './names.js'

const PAGE = 64
const POLL_MS = 25

export interface ScanScope {
  readonly dial: () => Promise<Client>
  readonly clock: Clock
  /** How long to wait for another scan to end. */
  readonly patienceMs: number
}

export interface HeldLetter {
  readonly raw: ConsumeMessage
  readonly remove: () => Promise<void>
}

/**
 * A queue cannot be browsed. A scan takes the letters unacknowledged, and they go back when its connection ends,
 * however that happens. Meanwhile they are hidden, so scans take turns.
 */
export async function* scanPages(subscription: Subscription, scope: ScanScope): AsyncGenerator<HeldLetter[]> {
  const client = await scope.dial()
  let inlet: Inlet | undefined
  try {
    const total = await waitForTurn(client, subscription, scope)
    inlet = await Inlet.open(client, ignore)
    for (let left = total; left > 0; left -= PAGE) {
      yield await takePage(client, inlet, deadLetterQueue(subscription), Math.min(PAGE, left))
    }
  } finally {
    await inlet?.close()
    await client.close()
  }
}

/** Resolves to the number of letters. */
async function waitForTurn(client: Client, subscription: Subscription, scope: ScanScope): Promise<number> {
  const { clock, patienceMs } = scope
  const deadline = clock.monotonic() + patienceMs
  do {
    const total = await countIfFree(client, subscription)
    if (total !== undefined) return total
    await sleep(clock, POLL_MS, client.signal)
  } while (clock.monotonic() < deadline)
  throw new Error(
    `another reader holds the letters in "${deadLetterQueue(subscription)}". ` +
      'RabbitMQ allows one list, redrive or purge at a time: finish one before starting the next',
  )
}

async function countIfFree(client: Client, subscription: Subscription): Promise<number | undefined> {
  const queue = deadLetterQueue(subscription)
  try {
    return await client.attempt(async (channel) => {
      // An exclusive queue is a lock that ends with its connection.
      const lock = { exclusive: true, durable: false, arguments: { 'x-queue-type': 'classic' } }
      await channel.assertQueue(scanLockQueue(subscription), lock)
      // The letters of the last scan come back a moment after its end. Until then it counts as a consumer.
      const { messageCount, consumerCount } = await channel.checkQueue(queue)
      if (consumerCount > 0) return undefined
      if (messageCount > 0) return messageCount
      // The broker also reports zero for a queue that is slow to answer.
      return (await channel.get(queue)) === false ? 0 : undefined
    })
  } catch (error) {
    if (hasReplyCode(error, RESOURCE_LOCKED)) return undefined
    throw error
  }
}

/** A consumer gets no more than its prefetch until it acknowledges, so each page takes a new one. */
async function takePage(client: Client, inlet: Inlet, queue: string, size: number): Promise<HeldLetter[]> {
  const page: HeldLetter[] = []
  const full = deferred()
  const consumerTag = await inlet.consume(queue, { prefetch: size }, (raw) => {
    const tag = raw.fields.deliveryTag
    if (page.push({ raw, remove: () => inlet.ack(tag) }) === size) full.resolve()
  })
  await client.request(unlessAborted(full.promise, inlet.lease))
  await inlet.cancel(consumerTag)
  return page
}
