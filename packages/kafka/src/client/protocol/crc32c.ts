const POLYNOMIAL = 0x82f63b78

/** Eight tables of 256 entries. Table n holds the contribution of a byte that has n more bytes after it in the step. */
const TABLES = new Int32Array(8 * 256)
for (let index = 0; index < TABLES.length; index++) {
  let crc = index < 256 ? index : (TABLES[index - 256] as number)
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? POLYNOMIAL : 0)
  TABLES[index] = crc
}

function lookUp(table: number, byte: number): number {
  return TABLES[table * 256 + (byte & 0xff)] as number
}

/** CRC-32C, eight bytes a step. Node has only the other CRC-32, and kafkajs's takes one byte a step. */
export function crc32c(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  let crc = -1
  let at = 0
  for (const last = bytes.length - 8; at <= last; at += 8) {
    const low = view.getInt32(at, true) ^ crc
    const high = view.getInt32(at + 4, true)
    crc = lookUp(7, low) ^ lookUp(6, low >>> 8) ^ lookUp(5, low >>> 16) ^ lookUp(4, low >>> 24)
    crc ^= lookUp(3, high) ^ lookUp(2, high >>> 8) ^ lookUp(1, high >>> 16) ^ lookUp(0, high >>> 24)
  }
  for (; at < bytes.length; at++) crc = lookUp(0, crc ^ view.getUint8(at)) ^ (crc >>> 8)
  return ~crc >>> 0
}
