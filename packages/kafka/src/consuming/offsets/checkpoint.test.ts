import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeCheckpoint, encodeCheckpoint, rewound, unfinishedIn } from './checkpoint.js'
import { Ledger } from './offset-tracker.js'

test('after a rewind, all from its target on is unfinished, and all before it is as it was', () => {
  const offsets = Array.from({ length: 40 }, (_, offset) => offset)
  const property = fc.property(fc.nat(20), fc.subarray(offsets), fc.nat(40), (start, finished, target) => {
    const before = new Ledger({ offset: start, finished: [] })
    for (const offset of finished) before.finish(offset, offset + 1)
    const checkpoint = rewound(before, target)
    const after = new Ledger(decodeCheckpoint(checkpoint.offset, encodeCheckpoint(checkpoint)))
    expect(offsets.filter((offset) => after.wants(offset))).toEqual(
      offsets.filter((offset) => offset >= target || before.wants(offset)),
    )
  })
  fc.assert(property, { seed: 1 })
})

test('the lag of a stretch is what a consumer would still deliver of it', () => {
  const offsets = Array.from({ length: 40 }, (_, offset) => offset)
  const property = fc.property(
    fc.nat(20),
    fc.subarray(offsets),
    fc.nat(40),
    fc.nat(40),
    (start, finished, from, to) => {
      const ledger = new Ledger({ offset: start, finished: [] })
      for (const offset of finished) ledger.finish(offset, offset + 1)
      const wanted = offsets.slice(from, to).filter((offset) => ledger.wants(offset))
      expect(unfinishedIn(ledger, from, to)).toEqual({ count: wanted.length, first: wanted[0] ?? to })
    },
  )
  fc.assert(property, { seed: 1 })
})
