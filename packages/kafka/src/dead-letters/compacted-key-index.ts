import type { LogRecord } from '../client/index.js'

/** The most keys in one index, which is about 5 MB. */
const CAPACITY = 50_000

/**
 * Finds the latest record of each key in a compacted topic, leaving out keys that a tombstone has removed. Compaction
 * runs late, so only the rest of the log tells whether a record is still current. One index tracks at most `capacity`
 * keys to the end of the log, and the next index starts at `fullAt`.
 */
export class CompactedKeyIndex {
  /** The offset of the first record for which there was no room. The index adds no key from there on. */
  fullAt: number | undefined
  private readonly offsetsByKey = new Map<string, number>()
  private overflow = 0

  /** `next` is the offset to read next. */
  constructor(
    public next: number,
    private readonly capacity = CAPACITY,
  ) {}

  /** The offsets of the current records, lowest first. */
  get offsets(): Iterable<number> {
    return this.offsetsByKey.values()
  }

  /**
   * Whether the index is full and every key in it has been removed or rewritten, so that reading on would tell nothing.
   */
  get isExhausted(): boolean {
    return this.fullAt !== undefined && this.offsetsByKey.size === 0
  }

  /**
   * Exact until the index is full. Beyond that, a key that is written twice counts twice, and a tombstone whose record
   * was compacted away lowers the count.
   */
  get count(): number {
    return this.offsetsByKey.size + this.overflow
  }

  /** Takes the log's next records, and ignores offsets that it has already seen. */
  add(records: readonly Pick<LogRecord, 'key' | 'value' | 'offset'>[]): void {
    for (const { key, value, offset } of records) {
      if (offset < this.next) continue
      this.next = offset + 1
      const ref = key?.toString('latin1') ?? ''
      const followed = this.offsetsByKey.delete(ref)
      if (value === null) {
        // The overflow never goes below zero, which would hide the records that come next.
        if (!followed && this.overflow > 0) this.overflow--
        continue
      }
      if (this.offsetsByKey.size === this.capacity) this.fullAt ??= offset
      if (this.fullAt === undefined) this.offsetsByKey.set(ref, offset)
      else this.overflow++
    }
  }
}
