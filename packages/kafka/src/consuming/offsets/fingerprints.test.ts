import fc from 'fast-check'
import { expect, test } from 'vitest'
import { addAnchor, type Anchor } from './fingerprints.js'
import { decodeCheckpoint, encodeCheckpoint } from './checkpoint.js'
import { Ledger } from './offset-tracker.js'
import { MAX_COMMIT_METADATA_LENGTH } from '../../limits.js'

function anchorsOf(start: number, lengths: readonly number[]): Anchor[] {
  const anchors: Anchor[] = []
  let next = start
  for (const length of lengths) addAnchor(anchors, { first: next, next: (next += length), hash: 2 ** 32 - length })
  return anchors
}

test('the fullest commit fits, with its first and last anchor and none that was not read', () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 2 ** 30 }), { minLength: 1, maxLength: 100, size: 'max' })
  const property = fc.property(fc.integer({ min: 0, max: 2 ** 52 }), lengths, (offset, lengths) => {
    const anchors = anchorsOf(offset, lengths)
    const finished = Array.from({ length: 5000 }, (_, index) => offset + index + 1)
    const metadata = encodeCheckpoint({ offset, finished, owners: 999_999_999, anchors })
    expect(metadata.length).toBeLessThanOrEqual(MAX_COMMIT_METADATA_LENGTH)
    const stored = decodeCheckpoint(offset, metadata).anchors ?? []
    expect([stored[0], stored.at(-1)]).toEqual([anchors[0], anchors.at(-1)])
    expect(anchors).toEqual(expect.arrayContaining([...stored]))
  })
  fc.assert(property, { seed: 1, numRuns: 50 })
})

test('of a million batches, what is read again after a truncation is less than ten times what was cut off', () => {
  const end = 1_000_000
  const anchors = anchorsOf(0, new Array<number>(end).fill(1))
  for (let lost = 1; lost < end; lost = Math.ceil(lost * 1.1)) {
    const kept = anchors.findLast(({ next }) => next <= end - lost)?.next ?? 0
    expect(end - lost - kept).toBeLessThan(10 * lost)
  }
})

test('anchors are void once a tool has moved the offset, and damaged ones leave the ranges alone', () => {
  const metadata = encodeCheckpoint({ offset: 3, finished: [4, 5], anchors: anchorsOf(0, [5]) })
  expect(decodeCheckpoint(2, metadata)).toEqual({ offset: 2, finished: [] })
  expect(decodeCheckpoint(3, metadata.slice(0, -1))).toEqual({ offset: 3, finished: [4, 5] })
})

test('a cut keeps a held record before it held until it settles, and forgets one after it', () => {
  const before = new Ledger({ offset: 0, finished: [] })
  for (const offset of [0, 1]) before.hold(offset)
  const after = before.cut(1, 1)
  expect([after.wants(0), after.wants(1)]).toEqual([false, true])
  for (const offset of [0, 1]) before.settle(offset, true)
  expect([after.offset, after.wants(1), after.holding]).toEqual([1, true, false])
})
