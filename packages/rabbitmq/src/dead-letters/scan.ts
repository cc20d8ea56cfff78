import { deferred, ignore, sleep, unlessAborted, type Subscription } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import type { Client } from '../client/client.js'
import { ConsumerChannel } from '../consuming/consumer-channel.js'
import { deadLetterQueue } from '../topology/names.js'
import { acquireScanLock, POLL_MS } from './scan-lock.js'

const PAGE_SIZE = 64

export interface ScanScope {
  readonly dial: () => Promise<Client>
  /** How long to wait for another scan to end. */
  readonly lockTimeoutMs: number
}

type Page = { readonly raw: AmqpMessage; readonly remove: () => Promise<void> }[]

/**
 * A queue cannot be browsed. A scan takes the dead letters unacknowledged, and the broker requeues them when its
 * connection ends, however that happens. Meanwhile other readers cannot see them, so a scan holds a lock.
 */
export async function* scanPages(subscription: Subscription, scope: ScanScope): AsyncGenerator<Page> {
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

/** A scan uses one channel, because the broker keeps the order only of the messages that one channel requeues. */
class Scan {
  /** The current page's dead letters that have not been removed. */
  private readonly kept = new Set<AmqpMessage>()
  private hasKeptAny = false
  /** Whether the next dead letter may be one that an earlier scan requeued. */
  private amongRequeued = false

  constructor(
    private readonly client: Client,
    private readonly channel: ConsumerChannel,
    private readonly queue: string,
    public remaining: number,
  ) {}

  /** A consumer gets no more than its prefetch until it acknowledges, so each page takes a new consumer. */
  async nextPage(): Promise<Page> {
    this.leavePage()
    this.amongRequeued = false
    const size = Math.min(PAGE_SIZE, this.remaining)
    const page: Page = []
    const full = deferred()
    const consumerTag = await this.channel.consume(this.queue, { prefetch: size }, (raw) => {
      this.kept.add(raw)
      if (page.push({ raw, remove: () => this.remove(raw) }) === size) full.resolve()
    })
    await this.client.request(unlessAborted(full.promise, this.channel.lease))
    await this.channel.cancel(consumerTag)
    this.remaining -= size
    this.amongRequeued = this.remaining > 0 && page.at(-1)?.raw.fields.redelivered === true
    return page
  }

  /**
   * The queue puts a requeued message behind those requeued before. So a scan that stops among those must either take
   * them all or requeue none, or a later redrive would send a key's dead letters out of order. Never rejects.
   */
  async end(): Promise<void> {
    this.leavePage()
    // To requeue none, skip `channel.close()`, which takes one more message and requeues it.
    if (this.amongRequeued && !this.hasKeptAny) return this.waitForRemovals().catch(ignore)
    while (this.amongRequeued) await this.nextPage().catch(ignore)
    await this.channel.close()
  }

  private remove(raw: AmqpMessage): Promise<void> {
    this.kept.delete(raw)
    return this.channel.ack(raw)
  }

  /** The channel need track only the first kept message: that one stops every acknowledgement of a whole range. */
  private leavePage(): void {
    for (const raw of this.kept) {
      if (this.hasKeptAny) this.channel.forget(raw)
      this.hasKeptAny = true
    }
    this.kept.clear()
  }

  /** The queue counts a cancelled consumer until it has that consumer's last acknowledgement. */
  private async waitForRemovals(): Promise<void> {
    const { client, queue } = this
    // The loop ends at the latest when `withChannel` times out and closes the channel.
    await client.withChannel(async (channel) => {
      for (;;) {
        const { messageCount, consumerCount } = await channel.checkQueue(queue)
        if (consumerCount === 0 && messageCount > 0) return
        await sleep(client.clock, POLL_MS, client.signal)
      }
    })
  }
}
