/** How long a partition may keep a batch open while another waits for the room. */
const TURN_MS = 1000

interface Holder {
  /** Lets go of its open batch, to decompress it again later. */
  closeBatch(): void
}

/**
 * Bounds what one consumer's partitions hold decompressed: each batch to `limit` bytes, and all to less than twice that.
 * They take turns, so that one whose records cannot go out does not hold up the others.
 */
export class DecompressionBudget {
  /** Oldest first. */
  private readonly open = new Map<Holder, { readonly bytes: number; readonly until: number }>()
  private bytes = 0

  constructor(readonly limit: number) {}

  /** Makes room for one more. If it cannot yet, it returns the time at which it can. */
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
