import { BatchReader, isCompressed, type Batch, type LogRecord } from '../protocol/batch-reader.js'
import type { DecompressionBudget } from './decompression-budget.js'

/**
 * The fetched records of one partition that are not yet consumed. Only one batch at a time is open, that is,
 * decompressed and being decoded.
 */
export class RecordBuffer {
  /** The size of the batches that are not open. */
  bytes = 0
  /** This list and `records` are in reverse order, so that taking the next item is a `pop`. */
  private batches: Batch[] = []
  private records: LogRecord[] = []
  private reader: BatchReader | undefined

  /** `limit` is the most bytes that one batch may decompress to. */
  constructor(
    private readonly decompressionBudget: DecompressionBudget,
    private readonly limit: number,
  ) {}

  get isEmpty(): boolean {
    return this.batches.length === 0 && this.reader === undefined
  }

  /** The first batch that is not open. */
  get nextBatch(): Batch | undefined {
    return this.batches.at(-1)
  }

  add(batches: readonly Batch[]): void {
    for (const { bytes } of batches) this.bytes += bytes.length
    this.batches = batches.toReversed().concat(this.batches)
  }

  /**
   * The first record at or after the offset `from`. A number is the time at which the budget will allow its batch to be
   * opened.
   */
  peek(from: number, now: number): LogRecord | number | undefined {
    while (this.records.length === 0) {
      if (this.reader?.left === 0) this.release()
      if (this.reader === undefined) {
        const batch = this.nextBatch
        if (batch === undefined) return undefined
        const roomAt = isCompressed(batch) ? this.decompressionBudget.makeRoom(now) : undefined
        if (roomAt !== undefined) return roomAt
        this.reader = new BatchReader(batch, this.limit)
        if (isCompressed(batch)) this.decompressionBudget.add(this, this.reader.size, now)
        this.batches.pop()
        this.bytes -= batch.bytes.length
      }
      // A fetch returns whole batches, so the first may begin before the requested offset.
      this.records = this.reader
        .page()
        .filter(({ offset }) => offset >= from)
        .reverse()
    }
    return this.records.at(-1)
  }

  /** Drops the record that `peek` gave. */
  pop(): void {
    this.records.pop()
    if (this.records.length === 0 && this.reader?.left === 0) this.release()
  }

  closeBatch(): void {
    const batch = this.reader?.batch
    this.release()
    if (batch === undefined) return
    this.batches.push(batch)
    this.bytes += batch.bytes.length
  }

  clear(): void {
    this.release()
    this.batches = []
    this.bytes = 0
  }

  private release(): void {
    this.decompressionBudget.remove(this)
    this.reader = undefined
    this.records = []
  }
}
