/** Writes Kafka's record batches. kafkajs's writer allocates a buffer for every header, which is most of its time. */
import { gzipSync } from 'node:zlib'
import { Codec } from './compression.js'
import { crc32c } from './crc32c.js'
import { MAX_VARINT_BYTES, Output } from './encoder.js'
import { AT } from './batch-reader.js'
import type { Sequence } from '../producer/sequence.js'

export interface OutgoingRecord {
  readonly key: string | Buffer | null
  readonly value: Uint8Array | null
  readonly headers: Readonly<Record<string, string>>
}

/** No less than what the record takes, uncompressed, in a batch of its own. */
export function sizeOf({ key, value, headers }: OutgoingRecord): number {
  // One UTF-16 unit is at most three bytes.
  let bytes = AT.records + 6 * MAX_VARINT_BYTES + 3 * (key?.length ?? 0) + (value?.length ?? 0)
  for (const name in headers) bytes += 2 * MAX_VARINT_BYTES + 3 * (name.length + (headers[name] as string).length)
  return bytes
}

/** One batch, whose records all carry the time `now`. With a `sequence` it is idempotent. */
export function encodeBatch(
  records: readonly OutgoingRecord[],
  now: number,
  gzip: boolean,
  sequence?: Sequence,
): Buffer {
  const output = new Output(records.reduce((bytes, record) => bytes + sizeOf(record), 0))
  output.at = AT.records
  records.forEach((record, index) => write(output, record, index))
  const plain = output.written.fill(0, 0, AT.records)
  const batch = gzip ? Buffer.concat([plain.subarray(0, AT.records), gzipSync(plain.subarray(AT.records))]) : plain
  batch.writeInt32BE(batch.length - AT.epoch, AT.length)
  batch.writeInt32BE(-1, AT.epoch)
  batch.writeInt8(2, AT.magic)
  batch.writeInt16BE(gzip ? Codec.gzip : Codec.none, AT.attributes)
  batch.writeInt32BE(records.length - 1, AT.lastDelta)
  for (const at of [AT.time, AT.lastTime]) batch.writeBigInt64BE(BigInt(Math.floor(now)), at)
  const afterId = batch.writeBigInt64BE(sequence?.producer.id ?? -1n, AT.producer)
  const afterEpoch = batch.writeInt16BE(sequence?.epoch ?? -1, afterId)
  batch.writeInt32BE(sequence?.next ?? -1, afterEpoch)
  batch.writeInt32BE(records.length, AT.count)
  batch.writeUInt32BE(crc32c(batch.subarray(AT.attributes)), AT.crc)
  return batch
}

function write(output: Output, { key, value, headers }: OutgoingRecord, index: number): void {
  const fields = output.openLength()
  output.varint(0) // attributes
  output.varint(0) // time since the batch's
  output.varint(index)
  if (typeof key === 'string') output.text(key)
  else output.bytes(key)
  output.bytes(value)
  output.varint(Object.keys(headers).length)
  for (const name in headers) {
    output.text(name)
    output.text(headers[name] as string)
  }
  output.closeLength(fields)
}
