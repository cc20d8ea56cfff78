/**
 * Reads Kafka's record batches. kafkajs's reader hides where a batch without records ends, which stalls a reader of a
 * compacted topic; takes any record whose key is four zero bytes for the end of an aborted transaction; and finds its
 * codecs in a table that the whole process shares.
 */
import { decompress } from './compression.js'
import type { FetchedPartition } from './protocol.js'

/** Where the fields of a batch's header lie. */
export const AT = {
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
export const ATTRIBUTE = { codec: 0x07, transactional: 0x10, control: 0x20 }

export interface Batch {
  readonly bytes: Buffer
  /** The offset after the batch, whether or not its last record still exists. */
  readonly next: number
  /** False for a transaction's marker and for the records of an aborted one. */
  readonly visible: boolean
}

export interface LogRecord {
  readonly offset: number
  /** By the producer's clock. */
  readonly createdAt: number
  readonly key: Buffer | null
  readonly value: Buffer | null
  /** Of several headers with one name, the last. */
  readonly headers: Record<string, string>
}

/** The whole batches in a response, still compressed. */
export function splitBatches({ log, aborted }: Pick<FetchedPartition, 'log' | 'aborted'>): Batch[] {
  const ahead = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset)
  const aborting = new Set<bigint>()
  const batches: Batch[] = []
  for (let at = 0; at + AT.epoch <= log.length;) {
    const end = at + AT.epoch + log.readUInt32BE(at + AT.length)
    if (end > log.length) break
    const bytes = log.subarray(at, end)
    at = end
    if (bytes[AT.magic] !== 2) throw new Error('the records are in a format from before Kafka 0.11')
    const next = Number(bytes.readBigInt64BE(AT.offset)) + bytes.readInt32BE(AT.lastDelta) + 1
    const attributes = bytes.readInt16BE(AT.attributes)
    let visible = (attributes & ATTRIBUTE.control) === 0
    if (attributes & ATTRIBUTE.transactional) {
      for (let begun = ahead.at(-1); begun !== undefined && begun.firstOffset < next; begun = ahead.at(-1)) {
        aborting.add(begun.producerId)
        ahead.pop()
      }
      const producer = bytes.readBigInt64BE(AT.producer)
      if (visible) visible = !aborting.has(producer)
      else aborting.delete(producer)
    }
    batches.push({ bytes, next, visible })
  }
  return batches
}

/** The records that a `read_committed` reader sees in a batch. Keys and values are views into it. */
export function recordsOf({ bytes, visible }: Batch): LogRecord[] {
  const count = bytes.readInt32BE(AT.count)
  if (!visible || count === 0) return []
  const firstOffset = Number(bytes.readBigInt64BE(AT.offset))
  const firstTime = Number(bytes.readBigInt64BE(AT.time))
  const input = new Input(decompress(bytes.readInt16BE(AT.attributes) & ATTRIBUTE.codec, bytes.subarray(AT.records)))
  const records: LogRecord[] = []
  while (records.length < count) {
    input.varint() // length
    input.skip(1) // attributes
    const createdAt = firstTime + input.varint()
    const offset = firstOffset + input.varint()
    const key = input.bytes()
    const value = input.bytes()
    const headers: Record<string, string> = {}
    for (let left = input.varint(); left > 0; left--) headers[input.text()] = input.text()
    records.push({ offset, createdAt, key, value, headers })
  }
  return records
}

class Input {
  private at = 0

  constructor(private readonly buffer: Buffer) {}

  /** Returns where the skipped bytes begin. */
  skip(length: number): number {
    this.at += length
    if (this.at > this.buffer.length) throw new Error('a record is cut short')
    return this.at - length
  }

  /** Zigzag encoded, and possibly wider than the 32 bits that shifts work on. */
  varint(): number {
    let value = 0
    for (let scale = 1; ; scale *= 128) {
      const byte = this.buffer[this.skip(1)] as number
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value % 2 === 0 ? value / 2 : -(value + 1) / 2
    }
  }

  bytes(): Buffer | null {
    const length = this.varint()
    return length < 0 ? null : this.buffer.subarray(this.skip(length), this.at)
  }

  text(): string {
    const length = this.varint()
    return length <= 0 ? '' : this.buffer.toString('utf8', this.skip(length), this.at)
  }
}
