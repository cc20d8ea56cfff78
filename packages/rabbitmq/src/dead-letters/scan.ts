import { deferred, ignore, sleep, unlessAborted, type Subscription } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { Client } from '../client/client.js'
import { ConsumerChannel } from '../consuming/consumer-channel.js'
import { deadLetterQueue } from '../topology/names.js'
import { POLL_MS, acquireScanLock } from './scan-lock.js'

const PAGE = 64

export interface ScanScope {
  readonly dial: () => Promise<Client>
  /** How long to wait for another scan to end. */
  readonly lockTimeoutMs: number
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
    const total = await acquireScanLock(client, subscription, scope.lockTimeoutMs)
    scan = new Scan(client, await ConsumerChannel.open(client, ignore), deadLetterQueue(subscription), total)
    while (scan.remaining > 0) yield await scan.nextPage()
  } finally {
    await scan?.end()
    await client.close()
  }
}

/** It keeps to one channel, since only the letters of one go back in their order. */
class Scan {
  /** The tags of the current page's letters, until they are removed. */
  private readonly open = new Set<number>()
  private hasKeptAny = false
  /** Whether the next letter may be one that an earlier scan has returned. */
  private amongRequeued = false

  constructor(
    private readonly client: Client,
    private readonly inlet: ConsumerChannel,
    private readonly queue: string,
    public remaining: number,
  ) {}

  /** A consumer gets no more than its prefetch until it acknowledges, so each page takes a new one. */
  async nextPage(): Promise<HeldLetter[]> {
    this.leavePage()
    this.amongRequeued = false
    const size = Math.min(PAGE, this.remaining)
    const page: HeldLetter[] = []
    const full = deferred()
    const consumerTag = await this.inlet.consume(this.queue, { prefetch: size }, (raw) => {
      if (page.push(this.hold(raw)) === size) full.resolve()
    })
    await this.client.request(unlessAborted(full.promise, this.inlet.lease))
    await this.inlet.cancel(consumerTag)
    this.remaining -= size
    this.amongRequeued = this.remaining > 0 && page.at(-1)?.raw.fields.redelivered === true
    return page
  }

  /**
   * The queue puts a returned letter behind those returned before. So a scan that stops among them must either take
   * them all or return none, lest a redrive send a key's letters out of order. Never rejects.
   */
  async end(): Promise<void> {
    this.leavePage()
    // Closing the inlet takes one more letter, and returns it.
    if (this.amongRequeued && !this.hasKeptAny) return this.waitForRemovals().catch(ignore)
    while (this.amongRequeued) await this.nextPage().catch(ignore)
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
      if (this.hasKeptAny) this.inlet.forget(tag)
      this.hasKeptAny = true
    }
    this.open.clear()
  }

  /** A cancelled consumer counts until the queue has its last acknowledgement. */
  private async waitForRemovals(): Promise<void> {
    const { client, queue } = this
    // It ends at the latest when the attempt runs out of time and closes the channel.
    await client.withChannel(async (channel) => {
      for (;;) {
        const { messageCount, consumerCount } = await channel.checkQueue(queue)
        if (consumerCount === 0 && messageCount > 0) return
        await sleep(client.clock, POLL_MS, client.signal)
      }
    })
  }
}
