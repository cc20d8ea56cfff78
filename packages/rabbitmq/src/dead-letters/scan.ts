import type { Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { deadLetterQueue } from '../topology/names.js'
import { Pass, type HeldLetter } from './pass.js'
import { acquireScanLock } from './scan-lock.js'
import { isInStoredOrder, storedOrder } from './stored-order.js'

export interface ScanScope {
  readonly dial: () => Promise<Client>
  /** How long to wait for another scan to end. */
  readonly lockTimeoutMs: number
}

type Pages = AsyncGenerator<HeldLetter[]>

/**
 * A queue cannot be browsed. A scan takes the dead letters unacknowledged, and the broker requeues them when its
 * connection ends, however that happens. Meanwhile other readers cannot see them, so a scan holds a lock.
 */
export async function* scanPages(subscription: Subscription, scope: ScanScope): Pages {
  const client = await scope.dial()
  let scan: Scan | undefined
  try {
    const total = await acquireScanLock(client, subscription, scope.lockTimeoutMs)
    if (total === 0) return
    scan = new Scan(await Pass.open(client, deadLetterQueue(subscription), total), total)
    yield* subscription.channel.ordered ? scan.inStoredOrder() : scan.inQueueOrder()
  } finally {
    await scan?.end()
    await client.close()
  }
}

/** Yields each of a queue's first dead letters once. It keeps no body beyond its page, so it may need several passes. */
class Scan {
  constructor(
    private pass: Pass,
    private toYield: number,
  ) {}

  async *inQueueOrder(): Pages {
    while (this.toYield > 0) yield this.counted(await this.pass.nextPage(this.toYield))
  }

  /** Only requeued dead letters can be out of order, and they come first. All of them are read before any is yielded. */
  async *inStoredOrder(): Pages {
    const first = await this.pass.nextPage()
    const requeues = first.map(requeuesOf)
    while (this.pass.amongRequeued) requeues.push(...(await this.pass.nextPage()).map(requeuesOf))
    if (!isInStoredOrder(requeues)) yield* this.sorted(requeues.length)
    else if (requeues.length === first.length) yield this.counted(first)
    else this.pass = await this.pass.again()
    yield* this.inQueueOrder()
  }

  end(): Promise<void> {
    return this.pass.end()
  }

  /** Yields the first `length` dead letters. Each pass yields the next oldest for as long as it meets them in turn. */
  private async *sorted(length: number): Pages {
    // The counts are read anew: until its first requeue, a letter that the broker moved here shows its old queue's count.
    const requeues: number[] = []
    const labels: unknown[] = []
    this.pass = await this.pass.again()
    while (requeues.length < length) {
      const page = await this.pass.nextPage(length - requeues.length)
      requeues.push(...page.map(requeuesOf))
      labels.push(...page.map(labelOf))
    }

    const oldestLast = storedOrder(requeues).reverse()
    let positions = [...requeues.keys()]
    while (oldestLast.length > 0) {
      this.pass = await this.pass.again()
      const kept: number[] = []
      for (let read = 0; read < positions.length;) {
        const letters = await this.pass.nextPage(positions.length - read)
        const page = new Map(letters.map((letter) => [positions[read++] as number, letter]))
        for (const [position, letter] of page) if (labelOf(letter) !== labels[position]) throw this.pass.disturbed()
        const due: HeldLetter[] = []
        while (page.has(oldestLast.at(-1) ?? -1)) due.push(page.get(oldestLast.pop() as number) as HeldLetter)
        if (due.length > 0) yield this.counted(due)
        for (const [position, letter] of page) if (this.pass.isKept(letter)) kept.push(position)
      }
      positions = kept
    }
  }

  private counted(page: HeldLetter[]): HeldLetter[] {
    this.toYield -= page.length
    return page
  }
}

/** From 4.3 on the count is in `x-acquired-count`, and `x-delivery-count` may include deliveries from another queue. */
function requeuesOf({ raw: { fields, properties } }: HeldLetter): number {
  const count: unknown = properties.headers?.['x-acquired-count'] ?? properties.headers?.['x-delivery-count']
  return fields.redelivered && typeof count === 'number' ? count : 0
}

/** Enough to notice that another letter has taken this one's position. */
function labelOf({ raw }: HeldLetter): unknown {
  return raw.properties.messageId
}
