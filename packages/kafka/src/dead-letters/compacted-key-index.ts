import type { LogRecord } from '../client/index.js'

/** About 5 MB of refs. */
const CAPACITY = 50_000

/**
 * Finds which letters of a dead-letter topic are still there. Compaction comes late, so only the rest of the log tells
 * whether one was removed, or written again. A census follows no more than `capacity` letters to the end, and another
 * takes over from where it was full.
 */
export class CompactedKeyIndex {
  /** The offset of the first letter that it had no room for. It takes none in from there on. */
  fullAt: number | undefined
  private readonly offsetsByKey = new Map<string, number>()
  private overflow = 0

  /** `next` is the offset to read next. */
  constructor(
    public next: number,
    private readonly capacity = CAPACITY,
  ) {}

  /** The letters that it follows, lowest first. */
  get offsets(): Iterable<number> {
    return this.offsetsByKey.values()
  }

  /** All that it followed are gone and it takes no more, so reading on would tell nothing. */
  get isExhausted(): boolean {
    return this.fullAt !== undefined && this.offsetsByKey.size === 0
  }

  /** Exact until it is full. Beyond that, a repeated write counts twice, and so does a tombstone whose letter compaction has taken. */
  get count(): number {
    return this.offsetsByKey.size + this.overflow
  }

  /** Takes the log's next records, and passes over those that it has had. */
  add(records: readonly Pick<LogRecord, 'key' | 'value' | 'offset'>[]): void {
    for (const { key, value, offset } of records) {
      if (offset < this.next) continue
      this.next = offset + 1
      const ref = key?.toString('latin1') ?? ''
      const followed = this.offsetsByKey.delete(ref)
      if (value === null) {
        // Never below zero, which would hide the letters that come next.
        if (!followed && this.overflow > 0) this.overflow--
        continue
      }
      if (this.offsetsByKey.size === this.capacity) this.fullAt ??= offset
      if (this.fullAt === undefined) this.offsetsByKey.set(ref, offset)
      else this.overflow++
    }
  }
}
