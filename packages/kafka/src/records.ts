/**
 * Reads Kafka's record batches. kafkajs's reader hides where a batch without records ends, which stalls a reader of a
 * compacted topic; takes any record whose key is four zero bytes for the end of an aborted transaction; and finds its
 * codecs in a table that the whole process shares.
 */
import { decompress } from './compression.js'
import { Input } from './input.js'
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
const ATTRIBUTE = { codec: 0x07, appendTime: 0x08, transactional: 0x10, control: 0x20 }

export interface Batch {
  readonly bytes: Buffer
  /** The offset after the batch, whether or not its last record still exists. */
  readonly next: number
  /** False for a transaction's marker and for the records of an aborted one. */
  readonly visible: boolean
}

export interface LogRecord {
  readonly offset: number
  /** By the producer's clock, or by the broker's if the topic says so. */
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

/** The names and values of the last record's first headers, most of which the next record repeats. */
const lastTexts = new Array<string>(32).fill('')
const LONGEST_KEPT = 128

function textAt(input: Input, index: number): string {
  const text = input.text(lastTexts[index])
  if (index < lastTexts.length && text.length <= LONGEST_KEPT) lastTexts[index] = text
  return text
}

/** The records that a `read_committed` reader sees in a batch. Keys and values are views into it. */
export function recordsOf({ bytes, visible }: Batch): LogRecord[] {
  const count = bytes.readInt32BE(AT.count)
  if (!visible || count === 0) return []
  const firstOffset = Number(bytes.readBigInt64BE(AT.offset))
  const firstTime = Number(bytes.readBigInt64BE(AT.time))
  const attributes = bytes.readInt16BE(AT.attributes)
  const appendedAt = attributes & ATTRIBUTE.appendTime ? Number(bytes.readBigInt64BE(AT.lastTime)) : undefined
  const input = new Input(decompress(attributes & ATTRIBUTE.codec, bytes.subarray(AT.records)))
  const records: LogRecord[] = []
  while (records.length < count) {
    input.varint() // length
    input.skip(1) // attributes
    const createdAt = firstTime + input.varint()
    const offset = firstOffset + input.varint()
    const key = input.bytes()
    const value = input.bytes()
    const headers: Record<string, string> = {}
    const texts = 2 * input.varint()
    for (let index = 0; index < texts; index += 2) headers[textAt(input, index)] = textAt(input, index + 1)
    records.push({ offset, createdAt: appendedAt ?? createdAt, key, value, headers })
  }
  return records
}
