import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { BatchFingerprint } from '../../client/index.js'
import { MAX_COMMIT_METADATA_LENGTH } from '../../limits.js'
import { decodeCheckpoint, encodeCheckpoint } from './checkpoint.js'
import { addFingerprint } from './fingerprints.js'
import { OffsetTracker } from './offset-tracker.js'

function fingerprintsOf(start: number, lengths: readonly number[]): BatchFingerprint[] {
  const fingerprints: BatchFingerprint[] = []
  let next = start
  for (const length of lengths)
    addFingerprint(fingerprints, { first: next, next: (next += length), hash: 2 ** 32 - length })
  return fingerprints
}

test('the fullest commit fits, with its first and last fingerprint and none that was not read', () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 2 ** 30 }), { minLength: 1, maxLength: 100, size: 'max' })
  const property = fc.property(fc.integer({ min: 0, max: 2 ** 52 }), lengths, (offset, lengths) => {
    const fingerprints = fingerprintsOf(offset, lengths)
    const finished = Array.from({ length: 5000 }, (_, index) => offset + index + 1)
    const metadata = encodeCheckpoint({ offset, finished, owners: 999_999_999, fingerprints })
    expect(metadata.length).toBeLessThanOrEqual(MAX_COMMIT_METADATA_LENGTH)
    const stored = decodeCheckpoint(offset, metadata).fingerprints ?? []
    expect([stored[0], stored.at(-1)]).toEqual([fingerprints[0], fingerprints.at(-1)])
    expect(fingerprints).toEqual(expect.arrayContaining([...stored]))
  })
  fc.assert(property, { seed: 1, numRuns: 50 })
})

test('of a million batches, what is read again after a truncation is less than ten times what was cut off', () => {
  const end = 1_000_000
  const fingerprints = fingerprintsOf(0, new Array<number>(end).fill(1))
  for (let lost = 1; lost < end; lost = Math.ceil(lost * 1.1)) {
    const kept = fingerprints.findLast(({ next }) => next <= end - lost)?.next ?? 0
    expect(end - lost - kept).toBeLessThan(10 * lost)
  }
})

test('fingerprints are void once a tool has moved the offset, and corrupt ones leave the ranges alone', () => {
  const metadata = encodeCheckpoint({ offset: 3, finished: [4, 5], fingerprints: fingerprintsOf(0, [5]) })
  expect(decodeCheckpoint(2, metadata)).toEqual({ offset: 2, finished: [] })
  expect(decodeCheckpoint(3, metadata.slice(0, -1))).toEqual({ offset: 3, finished: [4, 5] })
})

test('a truncation keeps a record before it in flight until it settles, and forgets one after it', () => {
  const before = new OffsetTracker({ offset: 0, finished: [] })
  for (const offset of [0, 1]) before.markInFlight(offset)
  const after = before.truncated(1, 1)
  expect([after.needsDelivery(0), after.needsDelivery(1)]).toEqual([false, true])
  for (const offset of [0, 1]) before.settle(offset, true)
  expect([after.offset, after.needsDelivery(1), after.hasInFlight]).toEqual([1, true, false])
})
