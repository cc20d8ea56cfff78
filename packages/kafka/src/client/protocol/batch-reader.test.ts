import { describe, expect, test } from 'vitest'
import { splitBatches } from './batch-reader.js'
import { batch, recordsOf } from './batch.fixture.js'
import { Codec, decompress } from './compression.js'

const offsetsIn = (batches: Buffer[], aborted: { producerId: bigint; firstOffset: number }[] = []) =>
  splitBatches({ log: Buffer.concat(batches), aborted })
    .flatMap(recordsOf)
    .map(({ offset }) => offset)

describe('record batches', () => {
  test('a batch that was cut short at any byte is left for the next fetch', () => {
    const second = batch(1, ['b'])
    for (let length = 0; length < second.length; length++) {
      expect(offsetsIn([batch(0, ['a']), second.subarray(0, length)])).toEqual([0])
    }
  })

  test('a batch that compaction emptied still moves the reader on', () => {
    expect(splitBatches({ log: batch(5, [], { span: 10 }), aborted: [] })).toMatchObject([{ next: 15 }])
  })

  test('interleaved transactions show only what was committed', () => {
    const log = [
      batch(10, ['\0\0\0\0', 'a'], { producer: 2n }),
      batch(12, ['b'], { producer: 1n }),
      batch(13, ['c'], { producer: 3n }),
      batch(14, ['plain']),
      batch(15, ['\0\0\0\0'], { producer: 1n, control: true }),
      batch(16, ['d'], { producer: 1n }),
      batch(17, ['e'], { producer: 2n }),
    ]
    const aborted = [
      { producerId: 2n, firstOffset: 7 },
      { producerId: 1n, firstOffset: 4 },
    ]
    expect(offsetsIn(log, aborted)).toEqual([13, 14, 16])
  })
})

describe('forms of compression that a Java broker does not write', () => {
  test('snappy without framing', () => {
    expect(decompress(Codec.snappy, Buffer.from('0a0461621102', 'hex'), 10).toString()).toBe('ababababab')
  })

  test('LZ4 with a content size, block checksums and a stored block', () => {
    const frame = [
      '04224d187840',
      '1100000000000000',
      '00',
      '0b000000',
      '2461620200506364656667',
      'ffffffff',
      '02000080',
      '6869',
      'ffffffff',
      '00000000',
    ]
    expect(decompress(Codec.lz4, Buffer.from(frame.join(''), 'hex'), 17).toString()).toBe('abababababcdefghi')
  })
})

test('a batch at the high watermark has just been written, and one beyond it has a corrupt offset', () => {
  const response = { log: batch(5, ['a', 'b']), aborted: [] }
  expect(splitBatches({ ...response, highWatermark: 5 })).toMatchObject([{ first: 5, next: 7 }])
  expect(() => splitBatches({ ...response, highWatermark: 4 })).toThrow('corrupt offset')
})
