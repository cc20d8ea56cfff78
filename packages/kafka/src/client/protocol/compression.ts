import { gunzipSync } from 'node:zlib'
import lz4 from 'lz4js'
import snappy from 'snappyjs'
import { unzstd } from './zstd.js'

export const Codec = { none: 0, gzip: 1, snappy: 2, lz4: 3, zstd: 4 } as const

/** An intact batch that decompresses to more than the limit. */
export class BatchTooLarge extends Error {
  constructor(measure: string) {
    super(`it holds more than ${measure}. Raise maxDecompressedBytes to read it`)
  }
}

/** Decompresses the records of a batch. Throws `BatchTooLarge` as soon as they exceed `limit` bytes. */
export function decompress(codec: number, bytes: Buffer, limit: number): Buffer {
  if (codec === Codec.none) return bytes
  if (codec === Codec.gzip) return gunzip(bytes, limit)
  const pieces: Uint8Array[] = []
  let length = 0
  const take = (piece: Uint8Array): void => {
    if ((length += piece.length) > limit) throw tooLarge(limit)
    pieces.push(piece)
  }
  if (codec === Codec.snappy) {
    for (const block of snappyBlocks(bytes)) {
      if (length + snappyLength(block) > limit) throw tooLarge(limit)
      take(snappy.uncompress(block))
    }
  } else if (codec === Codec.lz4) unlz4(bytes, take)
  else if (codec !== Codec.zstd) throw new Error(`unknown compression type ${codec}`)
  else if (!unzstd(bytes, limit, take)) throw tooLarge(limit)
  const [only] = pieces
  return only?.length === length ? Buffer.from(only.buffer, only.byteOffset, length) : Buffer.concat(pieces, length)
}

function tooLarge(limit: number): BatchTooLarge {
  return new BatchTooLarge(`${limit} bytes when decompressed`)
}

function gunzip(bytes: Buffer, limit: number): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: limit })
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(limit) : error
  }
}

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1')
const XERIAL_HEADER_BYTES = 16

/**
 * Java writes xerial framing: a header, and then blocks with their lengths. librdkafka and others write one bare block.
 */
function* snappyBlocks(bytes: Buffer): Generator<Buffer> {
  if (!XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length))) {
    yield bytes
    return
  }
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at)
    yield bytes.subarray(at + 4, end)
    at = end
  }
}

/**
 * Reads the content length at the start of a block. It must be checked first, since snappyjs allocates that much at
 * once.
 */
function snappyLength(block: Buffer): number {
  let length = 0
  for (let at = 0, more = true; more && at < 5; at++) {
    const byte = block.readUInt8(at)
    length += (byte & 0x7f) * 128 ** at
    more = byte >= 0x80
  }
  return length
}

const LZ4 = { magic: 0x184d2204, hasContentSize: 0x08, hasBlockChecksums: 0x10, stored: 0x80000000 }

/**
 * Reads an LZ4 frame. lz4js's own frame reader looks for a block's checksum before the block, and so returns garbage.
 */
function unlz4(bytes: Buffer, take: (piece: Buffer) => void): void {
  if (bytes.readUInt32LE(0) !== LZ4.magic) throw new Error('not an LZ4 frame')
  const flags = bytes.readUInt8(4)
  const scratch = Buffer.alloc(2 ** (8 + 2 * ((bytes.readUInt8(5) >> 4) & 7)))
  // Each block is decompressed alone, because Kafka accepts only frames whose blocks are independent.
  let at = flags & LZ4.hasContentSize ? 15 : 7
  for (let header = bytes.readUInt32LE(at); header !== 0; header = bytes.readUInt32LE(at)) {
    const block = bytes.subarray(at + 4, at + 4 + (header & ~LZ4.stored))
    if (header & LZ4.stored) take(block)
    else {
      const length = lz4.decompressBlock(block, scratch, 0, block.length, 0)
      if (length > scratch.length) throw new Error('an LZ4 block is larger than its frame allows')
      take(Buffer.from(scratch.subarray(0, length)))
    }
    at += 4 + block.length + (flags & LZ4.hasBlockChecksums ? 4 : 0)
  }
}
