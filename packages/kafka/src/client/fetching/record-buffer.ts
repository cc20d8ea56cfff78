import type { DecompressionBudget } from './decompression-budget.js'
import { BatchReader, isCompressed, type Batch, type LogRecord } from '../protocol/batch-reader.js'

/** What is fetched of one partition and has not gone out. Only its first batch is open. */
export class RecordBuffer {
  /** The size of the batches that are not open. */
  bytes = 0
  /** Both lists end with what comes next. */
  private batches: Batch[] = []
  private records: LogRecord[] = []
  private reader: BatchReader | undefined

  /** `limit` is for one batch, decompressed. */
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

  /** The first record from offset `from` on. A number is the time at which there will be room to decompress it. */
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
      // A fetch returns whole batches, which may begin before the offset that it asked for.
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
