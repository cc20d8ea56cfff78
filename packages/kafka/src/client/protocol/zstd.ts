/**
 * Bounded zstd decompression. fzstd takes no limit, and allocates whatever a frame's header asks for, so each frame is
 * measured first.
 */
import { Decompress, decompress } from 'fzstd'

const MAGIC = { frame: 0xfd2fb528, skippable: 0x184d2a5 }
const FLAG = { singleSegment: 0x20, checksum: 0x04 }
const BLOCK = { repeated: 1, compressed: 2, maxBytes: 128 * 1024 }
const WINDOW = { at: 5, minLog: 10 }

/**
 * Without a content size, fzstd copies its whole window after each block. The bytes so copied may be this many times
 * the limit.
 */
const MAX_MOVES = 256

interface Frame {
  readonly bytes: Buffer
  /** 0 if the header does not say. */
  readonly contentBytes: number
  /** 0 for a single-segment frame, whose window is its whole content. */
  readonly windowBytes: number
  readonly blocks: number
  /** The most that the frame's blocks can decompress to. */
  readonly maxBytes: number
}

/**
 * Passes the content in pieces to `take`, which may throw to stop it. Returns false if a frame is too large for
 * `limit`.
 */
export function unzstd(bytes: Buffer, limit: number, take: (piece: Uint8Array) => void): boolean {
  let moved = 0
  for (const frame of framesOf(bytes)) {
    if (frame.contentBytes > limit) return false
    if (frame.contentBytes > 0) {
      take(decompress(frame.bytes))
      continue
    }
    // Shrink the window to what the content can need. No match reaches back further than the content is long, so the
    // result is the same.
    const log = Math.max(WINDOW.minLog, Math.ceil(Math.log2(Math.min(frame.maxBytes, limit))))
    moved += frame.blocks * Math.min(frame.windowBytes, 2 ** log)
    if (moved > MAX_MOVES * limit) return false
    const copy = Buffer.from(frame.bytes)
    if (frame.windowBytes > 2 ** log) copy[WINDOW.at] = (log - WINDOW.minLog) << 3
    new Decompress(take).push(copy, true)
  }
  return true
}

function* framesOf(bytes: Buffer): Generator<Frame> {
  for (let at = 0; at < bytes.length;) {
    const magic = bytes.readUInt32LE(at)
    if (magic >>> 4 === MAGIC.skippable) at += 8 + bytes.readUInt32LE(at + 4)
    else if (magic !== MAGIC.frame) throw new Error('not a zstd frame')
    else {
      const frame = measure(bytes.subarray(at))
      at += frame.bytes.length
      yield frame
    }
  }
}

/** RFC 8878, section 3.1.1. */
function measure(bytes: Buffer): Frame {
  const flags = bytes.readUInt8(4)
  const single = (flags & FLAG.singleSegment) !== 0
  const window = bytes.readUInt8(WINDOW.at)
  const windowBytes = single ? 0 : 2 ** (WINDOW.minLog + (window >> 3)) * (1 + (window & 7) / 8)
  const [dictionaryWidth, sizeWidth] = [(1 << (flags & 3)) >> 1, flags >> 6 ? 1 << (flags >> 6) : Number(single)]
  let at = WINDOW.at + Number(!single) + dictionaryWidth
  let contentBytes = sizeWidth === 2 ? 256 : 0
  for (let index = 0; index < sizeWidth; index++) contentBytes += bytes.readUInt8(at++) * 256 ** index
  let [blocks, maxBytes] = [0, 0]
  for (let last = false; !last; blocks++) {
    const header = bytes.readUIntLE(at, 3)
    const [type, size] = [(header >> 1) & 3, header >> 3]
    last = (header & 1) === 1
    maxBytes += type === BLOCK.compressed ? BLOCK.maxBytes : size
    at += 3 + (type === BLOCK.repeated ? 1 : size)
  }
  return {
    bytes: bytes.subarray(0, at + (flags & FLAG.checksum ? 4 : 0)),
    contentBytes,
    windowBytes,
    blocks,
    maxBytes,
  }
}
