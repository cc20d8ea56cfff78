/** Writes Kafka's record batches. kafkajs's writer allocates a buffer for every header, which is most of its time. */
import { gzipSync } from 'node:zlib'
import crc32c from 'kafkajs/src/protocol/recordBatch/crc32C/index.js'
import { Codec } from './compression.js'
import { AT } from './records.js'

export interface OutgoingRecord {
  readonly key: string | Buffer | null
  readonly value: Uint8Array | null
  readonly headers: Readonly<Record<string, string>>
}

const MAX_VARINT_BYTES = 5

/** No less than what the record takes, uncompressed, in a batch of its own. */
export function sizeOf({ key, value, headers }: OutgoingRecord): number {
  // One UTF-16 unit is at most three bytes.
  let bytes = AT.records + 6 * MAX_VARINT_BYTES + 3 * (key?.length ?? 0) + (value?.length ?? 0)
  for (const name in headers) bytes += 2 * MAX_VARINT_BYTES + 3 * (name.length + (headers[name] as string).length)
  return bytes
}

/** One batch, from no idempotent producer, whose records all carry the time `now`. */
export function encodeBatch(records: readonly OutgoingRecord[], now: number, gzip: boolean): Buffer {
  const output = new Output(records.reduce((bytes, record) => bytes + sizeOf(record), 0))
  for (const [index, record] of records.entries()) output.record(record, index)
  const batch = Buffer.concat([Buffer.alloc(AT.records), gzip ? gzipSync(output.written) : output.written])
  batch.writeInt32BE(batch.length - AT.epoch, AT.length)
  batch.writeInt32BE(-1, AT.epoch)
  batch.writeInt8(2, AT.magic)
  batch.writeInt16BE(gzip ? Codec.gzip : Codec.none, AT.attributes)
  batch.writeInt32BE(records.length - 1, AT.lastDelta)
  for (const at of [AT.time, AT.lastTime]) batch.writeBigInt64BE(BigInt(Math.floor(now)), at)
  // The producer's id, epoch and sequence are all -1.
  batch.fill(0xff, AT.producer, AT.count)
  batch.writeInt32BE(records.length, AT.count)
  batch.writeUInt32BE(crc32c(batch.subarray(AT.attributes)), AT.crc)
  return batch
}

class Output {
  private readonly buffer: Buffer
  private at = 0

  constructor(capacity: number) {
    this.buffer = Buffer.allocUnsafe(capacity)
  }

  get written(): Buffer {
    return this.buffer.subarray(0, this.at)
  }

  record({ key, value, headers }: OutgoingRecord, index: number): void {
    // The length comes first and is known last, so the fields are written further on and then moved up.
    const start = this.at
    const fields = (this.at += MAX_VARINT_BYTES)
    this.varint(0) // attributes
    this.varint(0) // time since the batch's
    this.varint(index)
    if (typeof key === 'string') this.text(key)
    else this.bytes(key)
    this.bytes(value)
    const names = Object.keys(headers)
    this.varint(names.length)
    for (const name of names) {
      this.text(name)
      this.text(headers[name] as string)
    }
    const length = this.at - fields
    this.at = start
    this.varint(length)
    this.buffer.copyWithin(this.at, fields, fields + length)
    this.at += length
  }

  private varint(value: number): void {
    let rest = (value << 1) ^ (value >> 31)
    for (; rest >= 0x80; rest >>>= 7) this.buffer[this.at++] = (rest & 0x7f) | 0x80
    this.buffer[this.at++] = rest
  }

  private bytes(value: Uint8Array | null): void {
    this.varint(value?.length ?? -1)
    if (value === null) return
    this.buffer.set(value, this.at)
    this.at += value.length
  }

  /** Most headers are short and ASCII, and for those a loop is quicker than a call into Node. */
  private text(value: string): void {
    const start = this.at
    this.varint(value.length)
    for (let index = 0; index < value.length; index++) {
      const unit = value.charCodeAt(index)
      if (unit >= 0x80) {
        this.at = start
        this.bytes(Buffer.from(value))
        return
      }
      this.buffer[this.at++] = unit
    }
  }
}
