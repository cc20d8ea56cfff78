import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeCheckpoint, encodeCheckpoint, rewound, unfinishedIn } from './checkpoint.js'
import { OffsetTracker } from './offset-tracker.js'

test('after a rewind, all from its target on is unfinished, and all before it is as it was', () => {
  const offsets = Array.from({ length: 40 }, (_, offset) => offset)
  const property = fc.property(fc.nat(20), fc.subarray(offsets), fc.nat(40), (start, finished, target) => {
    const before = new OffsetTracker({ offset: start, finished: [] })
    for (const offset of finished) before.finish(offset, offset + 1)
    const checkpoint = rewound(before, target)
    const after = new OffsetTracker(decodeCheckpoint(checkpoint.offset, encodeCheckpoint(checkpoint)))
    expect(offsets.filter((offset) => after.needsDelivery(offset))).toEqual(
      offsets.filter((offset) => offset >= target || before.needsDelivery(offset)),
    )
  })
  fc.assert(property, { seed: 1 })
})

test('the lag of a range of offsets is what a consumer would still deliver of it', () => {
  const offsets = Array.from({ length: 40 }, (_, offset) => offset)
  const property = fc.property(
    fc.nat(20),
    fc.subarray(offsets),
    fc.nat(40),
    fc.nat(40),
    (start, finished, from, to) => {
      const tracker = new OffsetTracker({ offset: start, finished: [] })
      for (const offset of finished) tracker.finish(offset, offset + 1)
      const wanted = offsets.slice(from, to).filter((offset) => tracker.needsDelivery(offset))
      expect(unfinishedIn(tracker, from, to)).toEqual({ count: wanted.length, first: wanted[0] ?? to })
    },
  )
  fc.assert(property, { seed: 1 })
})
