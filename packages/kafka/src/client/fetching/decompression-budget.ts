/** How long a partition may keep its batch decompressed while another waits for the memory. */
const TURN_MS = 1000

interface Holder {
  /** Drops the decompressed records. The batch is decompressed again when it is next needed. */
  closeBatch(): void
}

/**
 * Bounds the decompressed bytes that one consumer holds: `limit` for each batch, and less than twice that in all.
 * Partitions take turns, so that one whose records cannot be consumed now does not hold up the others.
 */
export class DecompressionBudget {
  /** Oldest first. */
  private readonly open = new Map<Holder, { readonly bytes: number; readonly until: number }>()
  private bytes = 0

  constructor(readonly limit: number) {}

  /** Makes room for one more batch. If that is not possible yet, it returns the time at which it will be. */
  makeRoom(now: number): number | undefined {
    for (const [holder, { until }] of this.open) {
      if (this.bytes < this.limit) break
      if (now < until) return until
      holder.closeBatch()
    }
    return undefined
  }

  add(holder: Holder, bytes: number, now: number): void {
    this.open.set(holder, { bytes, until: now + TURN_MS })
    this.bytes += bytes
  }

  remove(holder: Holder): void {
    this.bytes -= this.open.get(holder)?.bytes ?? 0
    this.open.delete(holder)
  }
}
