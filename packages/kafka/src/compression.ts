import { gunzipSync } from 'node:zlib'
import { decompress as unzstd } from 'fzstd'
import lz4 from 'lz4js'
import snappy from 'snappyjs'

export const Codec = { none: 0, gzip: 1, snappy: 2, lz4: 3, zstd: 4 } as const

/** The records of a batch, from the form that its attributes name. */
export function decompress(codec: number, bytes: Buffer): Buffer {
  switch (codec) {
    case Codec.none:
      return bytes
    case Codec.gzip:
      return gunzipSync(bytes)
    case Codec.snappy:
      return unsnappy(bytes)
    case Codec.lz4:
      return unlz4(bytes)
    case Codec.zstd: {
      const { buffer, byteOffset, length } = unzstd(bytes)
      return Buffer.from(buffer, byteOffset, length)
    }
    default:
      throw new Error(`unknown compression type ${codec}`)
  }
}

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1')
const XERIAL_HEADER_BYTES = 16

/** Java writes a header and then blocks with their lengths. librdkafka and others write one bare block. */
function unsnappy(bytes: Buffer): Buffer {
  if (!XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length))) return snappy.uncompress(bytes)
  const blocks: Buffer[] = []
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at)
    blocks.push(snappy.uncompress(bytes.subarray(at + 4, end)))
    at = end
  }
  return Buffer.concat(blocks)
}

const LZ4 = { magic: 0x184d2204, hasContentSize: 0x08, hasBlockChecksums: 0x10, stored: 0x80000000 }

/** lz4js's own frame reader looks for a block's checksum before the block, and so returns garbage. */
function unlz4(bytes: Buffer): Buffer {
  if (bytes.readUInt32LE(0) !== LZ4.magic) throw new Error('not an LZ4 frame')
  const flags = bytes.readUInt8(4)
  const scratch = Buffer.alloc(2 ** (8 + 2 * ((bytes.readUInt8(5) >> 4) & 7)))
  // Kafka takes only frames whose blocks are independent of each other.
  const blocks: Buffer[] = []
  let at = flags & LZ4.hasContentSize ? 15 : 7
  for (let header = bytes.readUInt32LE(at); header !== 0; header = bytes.readUInt32LE(at)) {
    const block = bytes.subarray(at + 4, at + 4 + (header & ~LZ4.stored))
    if (header & LZ4.stored) blocks.push(block)
    else blocks.push(Buffer.from(scratch.subarray(0, lz4.decompressBlock(block, scratch, 0, block.length, 0))))
    at += 4 + block.length + (flags & LZ4.hasBlockChecksums ? 4 : 0)
  }
  return Buffer.concat(blocks)
}
