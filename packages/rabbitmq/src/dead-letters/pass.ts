import { deferred, ignore, sleep, unlessAborted } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import type { Client } from '../client/client.js'
import { ConsumerChannel } from '../consuming/consumer-channel.js'
import { POLL_MS } from './scan-lock.js'

const PAGE_SIZE = 64

export interface HeldLetter {
  readonly raw: AmqpMessage
  readonly remove: () => Promise<void>
}

/**
 * One reading of a dead-letter queue from its head. It uses one channel, because the broker keeps the order only of the
 * messages that one channel requeues.
 */
export class Pass {
  /** Whether the next dead letter may be one that an earlier pass requeued. */
  amongRequeued = false
  /** The current page's dead letters that have not been removed. */
  private readonly kept = new Set<AmqpMessage>()
  private hasKeptAny = false

  /** `ready`: how many dead letters the queue has. */
  static async open(client: Client, queue: string, ready: number): Promise<Pass> {
    return new Pass(client, await ConsumerChannel.open(client, ignore), queue, ready)
  }

  private constructor(
    private readonly client: Client,
    private readonly channel: ConsumerChannel,
    private readonly queue: string,
    private remaining: number,
  ) {}

  /** A consumer gets no more than its prefetch until it acknowledges, so each page takes a new consumer. */
  async nextPage(most = PAGE_SIZE): Promise<HeldLetter[]> {
    this.leavePage()
    this.amongRequeued = false
    const size = Math.min(most, PAGE_SIZE, this.remaining)
    if (size === 0) throw this.disturbed()
    const page: HeldLetter[] = []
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

  /** For a dead letter of the current page. */
  isKept({ raw }: HeldLetter): boolean {
    return this.kept.has(raw)
  }

  disturbed(): Error {
    return new Error(`something else has taken letters from "${this.queue}" while they were being read`)
  }

  /** Ends a pass that has kept a dead letter, and begins the next. That finds the kept ones in the same order. */
  async again(): Promise<Pass> {
    while (this.amongRequeued) await this.nextPage()
    await this.channel.close()
    return Pass.open(this.client, this.queue, await this.countWhenIdle())
  }

  /**
   * The queue puts a requeued message behind those requeued before. So a pass that stops among those must either take
   * them all or requeue none, or it would leave them out of order. Never rejects.
   */
  async end(): Promise<void> {
    this.leavePage()
    // To requeue none, skip `channel.close()`, which takes one more message and requeues it.
    if (this.amongRequeued && !this.hasKeptAny) return this.countWhenIdle().then(ignore, ignore)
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

  /** The queue counts a cancelled consumer until all its messages are acknowledged or requeued. */
  private countWhenIdle(): Promise<number> {
    const { client, queue } = this
    // The loop ends at the latest when `withChannel` times out and closes the channel.
    return client.withChannel(async (channel) => {
      for (;;) {
        const { messageCount, consumerCount } = await channel.checkQueue(queue)
        if (consumerCount === 0 && messageCount > 0) return messageCount
        await sleep(client.clock, POLL_MS, client.signal)
      }
    })
  }
}
