import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { decodeCheckpoint, encodeCheckpoint, rangesFit, type Checkpoint } from './checkpoint.js'
import { OffsetTracker } from './offset-tracker.js'

const seeded = { seed: 1, numRuns: 300 }

const plain = ({ offset, finished }: Checkpoint) => ({ offset, finished: [...finished] })
const committed = (checkpoint: Checkpoint) => decodeCheckpoint(checkpoint.offset, encodeCheckpoint(checkpoint))

describe('the offset tracker', () => {
  test('agrees with a plain set of finished offsets, also after a commit', () => {
    const ranges = fc.array(fc.tuple(fc.nat(60), fc.nat(5)), { maxLength: 40 })
    const property = fc.property(ranges, (ranges) => {
      const tracker = new OffsetTracker({ offset: 3, finished: [] })
      const finished = new Set([0, 1, 2])
      for (const [from, length] of ranges) {
        tracker.finish(from, from + length)
        for (let offset = from; offset < from + length; offset++) finished.add(offset)
      }
      const unfinished = Array.from({ length: 70 }, (_, offset) => offset).filter((offset) => !finished.has(offset))
      for (const reader of [tracker, new OffsetTracker(committed(tracker))]) {
        expect(reader.offset).toBe(unfinished[0])
        expect(
          Array.from({ length: 70 }, (_, offset) => offset).filter((offset) => reader.needsDelivery(offset)),
        ).toEqual(unfinished)
      }
    })
    fc.assert(property, seeded)
  })

  test('has room only for what a commit can record in full', () => {
    const gaps = fc.array(fc.oneof(fc.nat(2), fc.nat(40), fc.nat(2 ** 30)), { minLength: 1, maxLength: 5 })
    const property = fc.property(gaps, fc.integer({ min: 2, max: 40 }), (gaps, stuckEvery) => {
      const tracker = new OffsetTracker({ offset: 0, finished: [] })
      let inFlight = 0
      for (let cursor = 0, n = 0; ; n++) {
        const offset = cursor + (gaps[n % gaps.length] ?? 0)
        if (!tracker.hasRoomFor(cursor, offset)) break
        tracker.finish(cursor, offset)
        tracker.markInFlight(offset)
        if (n % stuckEvery === 0) inFlight++
        else tracker.settle(offset, true)
        cursor = offset + 1
      }
      expect(inFlight).toBeGreaterThan(100)
      expect(encodeCheckpoint(tracker).length).toBeLessThanOrEqual(4096)
      expect(committed(tracker)).toEqual(plain(tracker))
      expect(tracker.hasRoomFor(tracker.offset, tracker.offset)).toBe(true)
    })
    fc.assert(property, { ...seeded, numRuns: 40 })
  })
})

describe('the count of owners', () => {
  const nextOwner = () => new OffsetTracker({ offset: 7, finished: [], owners: 2 })

  test('includes this one only while it delivers, and each change asks for a commit', () => {
    const tracker = nextOwner()
    for (const [delivering, owners] of [
      [true, 3],
      [false, 2],
    ] as const) {
      tracker.changed = false
      tracker.setDelivering(delivering)
      expect(tracker).toMatchObject({ owners, crashedOwners: 2, changed: true })
    }
  })

  test('outlasts what is finished beyond the first unfinished offset', () => {
    const tracker = nextOwner()
    tracker.finish(8, 20)
    tracker.committed(tracker.offset)
    expect(tracker).toMatchObject({ owners: 2, crashedOwners: 2 })
  })

  test('starts anew at a new offset, and for deliveries once the broker has that offset', () => {
    const tracker = nextOwner()
    tracker.setDelivering(true)
    tracker.finish(7, 8)
    tracker.committed(7)
    expect(tracker).toMatchObject({ owners: 1, crashedOwners: 2 })
    tracker.committed(8)
    expect(tracker).toMatchObject({ owners: 1, crashedOwners: 0 })
  })

  test('keeps its stored form', () => {
    const checkpoint = { offset: 7, finished: [8, 13], owners: 12 }
    expect(encodeCheckpoint(checkpoint)).toBe('waybill1;at=7;runs=BF;owners=12')
    expect(committed(checkpoint)).toEqual(checkpoint)
  })

  test.each(['at=8;runs=;owners=2', 'at=7;runs=;owners=', 'at=7;runs=;owners=-1', 'at=7;runs=;owners=1e3'])(
    'is void in %s, read at offset 7',
    (fields) => expect(decodeCheckpoint(7, `waybill1;${fields}`)).toEqual({ offset: 7, finished: [] }),
  )
})

describe('commit metadata', () => {
  test.each([
    [1400, 10_000],
    [650, 1_000_000],
  ])('have room for about %i ranges within %i offsets, as the manual says', (ranges, span) => {
    expect([rangesFit(ranges, span), rangesFit(1.05 * ranges, span)]).toEqual([true, false])
  })

  test('keep their stored form', () => {
    const checkpoint = { offset: 1200, finished: [1201, 1206, 1208, 1240] }
    expect(encodeCheckpoint(checkpoint)).toBe('waybill1;at=1200;runs=BFCgB')
    expect(decodeCheckpoint(1200, 'waybill1;at=1200;crashes=2;runs=BFCgB')).toEqual(checkpoint)
  })

  test.each([
    null,
    '',
    'someone else',
    'waybill2;at=7;runs=BF',
    'waybill1;at=8;runs=BF',
    'waybill1;at=7;runs=B',
    'waybill1;at=7;runs=BFg',
    'waybill1;at=7;runs=AF',
    'waybill1;at=7;runs=B!',
    `waybill1;at=7;runs=B${'_'.repeat(300)}B`,
  ])('mark nothing as finished when they are foreign, moved or corrupt (%#)', (metadata) => {
    expect(decodeCheckpoint(7, metadata)).toEqual({ offset: 7, finished: [] })
  })
})
