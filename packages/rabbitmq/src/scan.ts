import { deferred, ignore, unlessAborted, type Subscription } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { Client } from './client.js'
import { Inlet } from './inlet.js'
import { deadLetterQueue } from './names.js'
import { waitForTurn } from './scan-lock.js'

const PAGE = 64

export interface ScanScope {
  readonly dial: () => Promise<Client>
  /** How long to wait for another scan to end. */
  readonly patienceMs: number
}

interface HeldLetter {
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
    const total = await waitForTurn(client, subscription, scope.patienceMs)
    inlet = await Inlet.open(client, ignore)
    for (let left = total; left > 0; left -= PAGE) {
      yield await takePage(client, inlet, deadLetterQueue(subscription), Math.min(PAGE, left))
    }
  } finally {
    await inlet?.close()
    await client.close()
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
