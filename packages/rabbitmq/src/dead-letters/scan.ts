import { deferred, ignore, sleep, unlessAborted, type Subscription } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { Client } from '../client/client.js'
import { Inlet } from '../consuming/consumer-channel.js'
import { deadLetterQueue } from '../topology/names.js'
import { POLL_MS, waitForTurn } from './scan-lock.js'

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
  let scan: Scan | undefined
  try {
    const total = await waitForTurn(client, subscription, scope.patienceMs)
    scan = new Scan(client, await Inlet.open(client, ignore), deadLetterQueue(subscription), total)
    while (scan.left > 0) yield await scan.nextPage()
  } finally {
    await scan?.end()
    await client.close()
  }
}

/** It keeps to one channel, since only the letters of one go back in their order. */
class Scan {
  /** The tags of the current page's letters, until they are removed. */
  private readonly open = new Set<number>()
  private keepsSome = false
  /** Whether the next letter may be one that an earlier scan has returned. */
  private amongReturned = false

  constructor(
    private readonly client: Client,
    private readonly inlet: Inlet,
    private readonly queue: string,
    public left: number,
  ) {}

  /** A consumer gets no more than its prefetch until it acknowledges, so each page takes a new one. */
  async nextPage(): Promise<HeldLetter[]> {
    this.leavePage()
    this.amongReturned = false
    const size = Math.min(PAGE, this.left)
    const page: HeldLetter[] = []
    const full = deferred()
    const consumerTag = await this.inlet.consume(this.queue, { prefetch: size }, (raw) => {
      if (page.push(this.hold(raw)) === size) full.resolve()
    })
    await this.client.request(unlessAborted(full.promise, this.inlet.lease))
    await this.inlet.cancel(consumerTag)
    this.left -= size
    this.amongReturned = this.left > 0 && page.at(-1)?.raw.fields.redelivered === true
    return page
  }

  /**
   * The queue puts a returned letter behind those returned before. So a scan that stops among them must either take
   * them all or return none, lest a redrive send a key's letters out of order. Never rejects.
   */
  async end(): Promise<void> {
    this.leavePage()
    // Closing the inlet takes one more letter, and returns it.
    if (this.amongReturned && !this.keepsSome) return this.untilRemoved().catch(ignore)
    while (this.amongReturned) await this.nextPage().catch(ignore)
    await this.inlet.close()
  }

  private hold(raw: ConsumeMessage): HeldLetter {
    const tag = raw.fields.deliveryTag
    this.open.add(tag)
    const remove = (): Promise<void> => {
      this.open.delete(tag)
      return this.inlet.ack(tag)
    }
    return { raw, remove }
  }

  /** The first tag that stays open keeps all later ones from being acknowledged in passing, so they need no record. */
  private leavePage(): void {
    for (const tag of this.open) {
      if (this.keepsSome) this.inlet.forget(tag)
      this.keepsSome = true
    }
    this.open.clear()
  }

  /** A cancelled consumer counts until the queue has its last acknowledgement. */
  private async untilRemoved(): Promise<void> {
    const { client, queue } = this
    // It ends at the latest when the attempt runs out of time and closes the channel.
    await client.attempt(async (channel) => {
      for (;;) {
        const { messageCount, consumerCount } = await channel.checkQueue(queue)
        if (consumerCount === 0 && messageCount > 0) return
        await sleep(client.clock, POLL_MS, client.signal)
      }
    })
  }
}
