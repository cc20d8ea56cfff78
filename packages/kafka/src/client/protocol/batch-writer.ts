/** Writes Kafka's record batches. kafkajs's writer spends most of its time allocating a buffer for every header. */
import { gzipSync } from 'node:zlib'
import type { Sequence } from '../producer/sequence.js'
import { BATCH_HEADER } from './batch-reader.js'
import { Codec } from './compression.js'
import { crc32c } from './crc32c.js'
import { Encoder, MAX_VARINT_BYTES } from './encoder.js'

export interface OutgoingRecord {
  readonly key: string | Buffer | null
  readonly value: Uint8Array | null
  readonly headers: Readonly<Record<string, string | Buffer>>
}

/** An upper bound on the bytes that the record takes, uncompressed, in a batch of its own. */
export function sizeOf({ key, value, headers }: OutgoingRecord): number {
  // One UTF-16 unit is at most three bytes.
  let bytes = BATCH_HEADER.records + 6 * MAX_VARINT_BYTES + 3 * (key?.length ?? 0) + (value?.length ?? 0)
  for (const name in headers)
    bytes += 2 * MAX_VARINT_BYTES + 3 * (name.length + (headers[name] as string | Buffer).length)
  return bytes
}

/** One batch, whose records all carry the time `now`. With a `sequence` it is idempotent. */
export function encodeBatch(
  records: readonly OutgoingRecord[],
  now: number,
  gzip: boolean,
  sequence?: Sequence,
): Buffer {
  const encoder = new Encoder(records.reduce((bytes, record) => bytes + sizeOf(record), 0))
  encoder.at = BATCH_HEADER.records
  records.forEach((record, index) => write(encoder, record, index))
  const plain = encoder.written.fill(0, 0, BATCH_HEADER.records)
  const batch = gzip
    ? Buffer.concat([plain.subarray(0, BATCH_HEADER.records), gzipSync(plain.subarray(BATCH_HEADER.records))])
    : plain
  batch.writeInt32BE(batch.length - BATCH_HEADER.epoch, BATCH_HEADER.length)
  batch.writeInt32BE(-1, BATCH_HEADER.epoch)
  batch.writeInt8(2, BATCH_HEADER.magic)
  batch.writeInt16BE(gzip ? Codec.gzip : Codec.none, BATCH_HEADER.attributes)
  batch.writeInt32BE(records.length - 1, BATCH_HEADER.lastDelta)
  for (const at of [BATCH_HEADER.time, BATCH_HEADER.lastTime]) batch.writeBigInt64BE(BigInt(Math.floor(now)), at)
  const afterId = batch.writeBigInt64BE(sequence?.producer.id ?? -1n, BATCH_HEADER.producer)
  const afterEpoch = batch.writeInt16BE(sequence?.epoch ?? -1, afterId)
  batch.writeInt32BE(sequence?.next ?? -1, afterEpoch)
  batch.writeInt32BE(records.length, BATCH_HEADER.count)
  batch.writeUInt32BE(crc32c(batch.subarray(BATCH_HEADER.attributes)), BATCH_HEADER.crc)
  return batch
}

function write(encoder: Encoder, { key, value, headers }: OutgoingRecord, index: number): void {
  const fields = encoder.openLength()
  encoder.varint(0) // attributes
  encoder.varint(0) // time since the batch's
  encoder.varint(index)
  if (typeof key === 'string') encoder.text(key)
  else encoder.bytes(key)
  encoder.bytes(value)
  encoder.varint(Object.keys(headers).length)
  for (const name in headers) {
    encoder.text(name)
    const header = headers[name] as string | Buffer
    if (typeof header === 'string') encoder.text(header)
    else encoder.bytes(header)
  }
  encoder.closeLength(fields)
}
