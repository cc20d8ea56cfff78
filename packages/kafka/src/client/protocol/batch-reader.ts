/**
 * Reads Kafka's record batches. kafkajs's reader has three faults. It hides where a batch without records ends, which
 * stalls a reader of a compacted topic. It takes any record whose key is four zero bytes for the end of an aborted
 * transaction. And it finds its codecs in a table that the whole process shares.
 */
import type { FetchedPartition } from './broker.js'
import { BatchTooLarge, Codec, decompress } from './compression.js'
import { crc32c } from './crc32c.js'
import { Decoder } from './decoder.js'

/** The byte position of each field in a batch's header. */
export const BATCH_HEADER = {
  offset: 0,
  length: 8,
  epoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastDelta: 23,
  time: 27,
  lastTime: 35,
  producer: 43,
  count: 57,
  records: 61,
}
const MAGIC = 2
const ATTRIBUTE = { codec: 0x07, appendTime: 0x08, transactional: 0x10, control: 0x20, deleteHorizon: 0x40 }

export interface Batch {
  readonly bytes: Buffer
  readonly first: number
  /** The offset after the batch, whether or not its last record still exists. */
  readonly next: number
  /** False for a transaction's marker and for the records of an aborted one. */
  readonly visible: boolean
}

export interface LogRecord {
  readonly offset: number
  /** The record's timestamp: by the producer's clock, or by the broker's on a topic with `LogAppendTime`. */
  readonly createdAt: number
  /** The time by the producer's clock, which a batch keeps also under `LogAppendTime`. */
  readonly writtenAt: number
  readonly key: Buffer | null
  readonly value: Buffer | null
  /** Of several headers with one name, the last. */
  readonly headers: Record<string, string>
  /** All headers in their order, present only if `headers` may have lost a repeated name or bytes that are not UTF-8. */
  readonly rawHeaders?: readonly (readonly [name: string, value: Buffer | null])[]
}

/** What `splitBatches` needs of a fetch response. */
export type FetchedLog = Pick<FetchedPartition, 'log' | 'aborted'> & { readonly highWatermark?: number }

/**
 * The complete, intact batches at the start of a response, still compressed. It stops at a batch that is cut short or
 * corrupt, with which the next fetch then begins. It throws if that is the first batch, which a broker never cuts
 * short.
 */
export function splitBatches({ log, aborted, highWatermark = Infinity }: FetchedLog): Batch[] {
  const ahead = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset)
  const aborting = new Set<bigint>()
  const batches: Batch[] = []
  for (let rest = log; rest.length > 0;) {
    const bytes = intactBatchIn(rest, batches.at(-1)?.next ?? 0, highWatermark)
    if (typeof bytes === 'string') {
      if (batches.length === 0) throw new Error(bytes)
      break
    }
    rest = rest.subarray(bytes.length)
    const { first, next } = offsetsOf(bytes)
    const attributes = bytes.readInt16BE(BATCH_HEADER.attributes)
    let visible = (attributes & ATTRIBUTE.control) === 0
    if (attributes & ATTRIBUTE.transactional) {
      for (let begun = ahead.at(-1); begun !== undefined && begun.firstOffset < next; begun = ahead.at(-1)) {
        aborting.add(begun.producerId)
        ahead.pop()
      }
      const producer = bytes.readBigInt64BE(BATCH_HEADER.producer)
      if (visible) visible = !aborting.has(producer)
      else aborting.delete(producer)
    }
    batches.push({ bytes, first, next, visible })
  }
  return batches
}

/** Needs only the batch's header. */
export function offsetsOf(batch: Buffer): Pick<Batch, 'first' | 'next'> {
  const first = Number(batch.readBigInt64BE(BATCH_HEADER.offset))
  return { first, next: first + batch.readInt32BE(BATCH_HEADER.lastDelta) + 1 }
}

/** Whether compaction has taken records from the batch, or marked its tombstones for removal. Needs only its header. */
export function wasCompacted(batch: Buffer): boolean {
  const { first, next } = offsetsOf(batch)
  const marked = (batch.readInt16BE(BATCH_HEADER.attributes) & ATTRIBUTE.deleteHorizon) !== 0
  return marked || batch.readInt32BE(BATCH_HEADER.count) < next - first
}

/**
 * The first batch of `log`, or a description of what is wrong with it. The CRC does not cover its offset and length, so
 * those are checked apart.
 */
function intactBatchIn(log: Buffer, from: number, highWatermark: number): Buffer | string {
  if ((log[BATCH_HEADER.magic] ?? MAGIC) < MAGIC) return 'the records are in a format from before Kafka 0.11'
  const length = log.length < BATCH_HEADER.records ? 0 : BATCH_HEADER.epoch + log.readUInt32BE(BATCH_HEADER.length)
  if (length < BATCH_HEADER.records || length > log.length || log[BATCH_HEADER.magic] !== MAGIC)
    return 'a batch has a corrupt header'
  const bytes = log.subarray(0, length)
  if (crc32c(bytes.subarray(BATCH_HEADER.attributes)) !== bytes.readUInt32BE(BATCH_HEADER.crc))
    return 'a batch is corrupt: it fails its CRC'
  const { first } = offsetsOf(bytes)
  // A broker notes the high watermark before it reads, so a batch that was written in between begins exactly at it.
  return first < from || first > highWatermark ? 'a batch has a corrupt offset' : bytes
}

/**
 * The names and values of the previous record's first headers. The next record repeats most of them, and reuses these
 * strings.
 */
const lastTexts = new Array<string>(32).fill('')
const LONGEST_KEPT = 128

function textAt(decoder: Decoder, index: number): string {
  const text = decoder.text(lastTexts[index])
  if (index < lastTexts.length && text.length <= LONGEST_KEPT) lastTexts[index] = text
  return text
}

/** Records are decoded in pages, since objects for all of a batch's records could take many times the batch's size. */
const PAGE_RECORDS = 1000
/** Decoding a record costs time however small it is, so each counts as at least this many bytes against the limit. */
const MIN_RECORD_BYTES = 64

export function isCompressed({ bytes }: Batch): boolean {
  return (bytes.readInt16BE(BATCH_HEADER.attributes) & ATTRIBUTE.codec) !== Codec.none
}

/**
 * Decodes the records that a `read_committed` reader sees in a batch, a page at a time. Keys and values are views, not
 * copies.
 */
export class BatchReader {
  /** How many records are still to come. */
  left: number
  /** The size of the decompressed records, in bytes. */
  readonly size: number
  private readonly decoder: Decoder

  /** Throws `BatchTooLarge` if the batch decompresses to more than `limit` bytes. */
  constructor(
    readonly batch: Batch,
    limit: number,
  ) {
    const { bytes, visible } = batch
    const max = Math.floor(limit / MIN_RECORD_BYTES)
    this.left = visible ? Math.max(0, bytes.readInt32BE(BATCH_HEADER.count)) : 0
    if (this.left > max) throw new BatchTooLarge(`${max} records`)
    const codec = this.left > 0 ? bytes.readInt16BE(BATCH_HEADER.attributes) & ATTRIBUTE.codec : Codec.none
    const records = decompress(codec, bytes.subarray(BATCH_HEADER.records), limit)
    this.size = records.length
    this.decoder = new Decoder(records)
  }

  /** The next records. Empty at the end of the batch. */
  page(): LogRecord[] {
    const { decoder } = this
    const { bytes, first } = this.batch
    const firstTime = Number(bytes.readBigInt64BE(BATCH_HEADER.time))
    const appended = bytes.readInt16BE(BATCH_HEADER.attributes) & ATTRIBUTE.appendTime
    const appendedAt = appended ? Number(bytes.readBigInt64BE(BATCH_HEADER.lastTime)) : undefined
    const records: LogRecord[] = []
    for (; this.left > 0 && records.length < PAGE_RECORDS; this.left--) {
      decoder.varint() // length
      decoder.skip(1) // attributes
      const writtenAt = firstTime + decoder.varint()
      const offset = first + decoder.varint()
      const key = decoder.bytes()
      const value = decoder.bytes()
      const headers: Record<string, string> = {}
      const texts = 2 * decoder.varint()
      const headersAt = decoder.at
      let isRepeated = false
      for (let index = 0; index < texts; index += 2) {
        const name = textAt(decoder, index)
        isRepeated ||= headers[name] !== undefined
        headers[name] = textAt(decoder, index + 1)
      }
      const record = { offset, createdAt: appendedAt ?? writtenAt, writtenAt, key, value, headers }
      records.push(
        isRepeated || decoder.isLossy ? { ...record, rawHeaders: this.rawHeaders(headersAt, texts / 2) } : record,
      )
    }
    return records
  }

  private rawHeaders(at: number, count: number): [string, Buffer | null][] {
    const { decoder } = this
    decoder.at = at
    const headers = Array.from({ length: count }, (): [string, Buffer | null] => [decoder.text(), decoder.bytes()])
    decoder.isLossy = false
    return headers
  }
}
