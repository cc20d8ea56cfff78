import fc from 'fast-check'
import { expect, it } from 'vitest'
import { MAX_TOKEN_LENGTH } from '../limits.js'
import { deduplicationIdOfCopy, positionOf } from './position.js'

const stamp = fc.record({
  time: fc.oneof(fc.integer({ min: 8, max: 11 }), fc.integer({ min: 0, max: Date.UTC(9999, 0) })),
  sequence: fc.oneof(fc.bigInt(8n, 11n), fc.bigInt(0n, 2n ** 128n - 1n)),
})

function stored({ time, sequence }: { time: number; sequence: bigint }, MessageDeduplicationId = 'a-b') {
  return { Attributes: { SentTimestamp: String(time), SequenceNumber: String(sequence), MessageDeduplicationId } }
}

it('sorts by the time of storing, and within a millisecond by the sequence number', () => {
  fc.assert(
    fc.property(stamp, stamp, (a, b) => {
      const isEarlier = a.time === b.time ? a.sequence < b.sequence : a.time < b.time
      expect(positionOf(stored(a)) < positionOf(stored(b))).toBe(isEarlier)
    }),
    { seed: 7 },
  )
})

it('stays the same through any number of copies, whose deduplication ids differ and fit', () => {
  fc.assert(
    fc.property(stamp, fc.array(stamp, { minLength: 1 }), (first, later) => {
      const position = positionOf(stored(first))
      const ids = later.map(() => deduplicationIdOfCopy(position))
      expect(later.map((each, index) => positionOf(stored(each, ids[index])))).toEqual(later.map(() => position))
      expect(new Set(ids.filter(({ length }) => length <= MAX_TOKEN_LENGTH)).size).toBe(later.length)
    }),
    { seed: 7 },
  )
})
