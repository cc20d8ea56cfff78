import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { BatchTooLarge, Codec, decompress } from './compression.js'

const KIB = 1024
const BLOCK = 64 * KIB
const times = (count: number, bytes: number[]): Buffer[] => new Array<Buffer>(count).fill(Buffer.from(bytes))

/** A literal and then copies of it, of 64 bytes each but for the first. */
const snappyBlock = [0x80, 0x80, 0x04, 0, 97, 0xfa, 1, 0, ...times(1023, [0xfe, 1, 0]).flatMap((it) => [...it])]
const lz4Block = [0x1f, 97, 1, 0, ...new Array<number>(256).fill(255), 236]
const withLength = (block: number[], write: 'writeUInt32BE' | 'writeUInt32LE'): number[] => {
  const length = Buffer.alloc(4)
  length[write](block.length)
  return [...length, ...block]
}
const zstd = (header: string, blocks: number): Buffer =>
  Buffer.concat([Buffer.from(`28b52ffd${header}`, 'hex'), ...times(blocks - 1, [2, 0, 8, 97]), Buffer.of(3, 0, 8, 97)])
const contentSize = (blocks: number): string => Buffer.from(Uint32Array.of(blocks * BLOCK).buffer).toString('hex')

/** Each makes a stream of that many blocks of 64 KiB of the letter a. */
const FORMS: Record<string, [codec: number, make: (blocks: number) => Buffer]> = {
  gzip: [Codec.gzip, (blocks) => Buffer.concat(times(blocks, [...gzipSync(Buffer.alloc(BLOCK, 'a'))]))],
  snappy: [
    Codec.snappy,
    (blocks) =>
      Buffer.concat([
        Buffer.from('82534e41505059000000000100000001', 'hex'),
        ...times(blocks, withLength(snappyBlock, 'writeUInt32BE')),
      ]),
  ],
  lz4: [
    Codec.lz4,
    (blocks) =>
      Buffer.concat([
        Buffer.from('04224d18604082', 'hex'),
        ...times(blocks, withLength(lz4Block, 'writeUInt32LE')),
        Buffer.alloc(4),
      ]),
  ],
  'zstd without a content size': [Codec.zstd, (blocks) => zstd('0038', blocks)],
  'zstd with a window of 1 GiB': [Codec.zstd, (blocks) => zstd('00a0', blocks)],
  'zstd with a content size': [Codec.zstd, (blocks) => zstd(`a0${contentSize(blocks)}`, blocks)],
  'zstd in many frames': [Codec.zstd, (blocks) => Buffer.concat(times(blocks, [...zstd('0038', 1)]))],
}

describe.each(Object.entries(FORMS))('%s', (_, [codec, make]) => {
  test('is read up to the limit, and refused one byte past it', () => {
    expect(decompress(codec, make(4), 4 * BLOCK).equals(Buffer.alloc(4 * BLOCK, 'a'))).toBe(true)
    expect(() => decompress(codec, make(4), 4 * BLOCK - 1)).toThrow(BatchTooLarge)
  })

  test('of 512 MiB is refused without taking the memory', () => {
    const bytes = make(8192)
    const { maxRSS } = process.resourceUsage()
    expect(() => decompress(codec, bytes, 1024 * KIB)).toThrow(/maxDecompressedBytes/)
    expect(process.resourceUsage().maxRSS - maxRSS).toBeLessThan(128 * KIB)
  })
})

test('a snappy block is refused by the length that it claims', () => {
  expect(() => decompress(Codec.snappy, Buffer.from('ffffffff0f0061', 'hex'), BLOCK)).toThrow(BatchTooLarge)
})
