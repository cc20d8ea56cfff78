import { BatchReader, type Batch, type LogRecord } from './batch-reader.js'
import { crc32c } from './crc32c.js'

interface BatchOptions {
  /** How many offsets the batch covers. Default: one for each key. */
  span?: number
  /** Makes the batch part of this producer's transaction. */
  producer?: bigint
  control?: boolean
}

/** For tests: an uncompressed batch with one empty record for each key. Keys are short, and there are at most 63. */
export function batch(offset: number, keys: readonly string[], options: BatchOptions = {}): Buffer {
  const { span = keys.length, producer, control = false } = options
  const records = keys.map((key, delta) => {
    const fields = [0, 0, 2 * delta, 2 * key.length, ...Buffer.from(key), 0, 0]
    return Buffer.from([2 * fields.length, ...fields])
  })
  const bytes = Buffer.concat([Buffer.alloc(61), ...records])
  bytes.writeBigInt64BE(BigInt(offset), 0)
  bytes.writeInt8(2, 16)
  bytes.writeInt16BE((producer === undefined ? 0 : 0x10) | (control ? 0x20 : 0), 21)
  bytes.writeInt32BE(span - 1, 23)
  bytes.writeBigInt64BE(producer ?? -1n, 43)
  bytes.writeInt32BE(keys.length, 57)
  return withValidCrc(bytes)
}

/** Rewrites a batch's length and CRC to match its bytes. */
export function withValidCrc(bytes: Buffer): Buffer {
  bytes.writeInt32BE(bytes.length - 12, 8)
  bytes.writeUInt32BE(crc32c(bytes.subarray(21)), 17)
  return bytes
}

export function recordsOf(batch: Batch): LogRecord[] {
  const reader = new BatchReader(batch, 2 ** 30)
  const records: LogRecord[] = []
  while (reader.left > 0) records.push(...reader.page())
  return records
}
