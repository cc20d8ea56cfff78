import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Census } from './compacted-key-index.js'

const logs = fc
  .array(fc.tuple(fc.nat(12), fc.boolean()), { maxLength: 60, size: 'max' })
  .map((writes) =>
    writes.map(([ref, kept], offset) => ({ offset, key: Buffer.from([ref]), value: kept ? Buffer.of() : null })),
  )

test('censuses of any capacity find the last copy of each letter that was not removed, in order', () => {
  const property = fc.property(logs, fc.integer({ min: 1, max: 14 }), (log, capacity) => {
    const live = log.filter((it) => it.value !== null && log.findLast(({ key }) => key.equals(it.key)) === it)
    const found: number[] = []
    for (let from: number | undefined = 0; from !== undefined;) {
      const census: Census = new Census(from, capacity)
      census.add(log.slice(0, 30))
      census.add(log)
      const offsets = [...census.offsets]
      expect(offsets.length).toBeLessThanOrEqual(capacity)
      if (census.fullAt === undefined) expect(found.length + census.count).toBe(live.length)
      found.push(...offsets)
      from = census.fullAt
    }
    expect(found).toEqual(live.map(({ offset }) => offset))
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ['the letters beyond it, and their tombstones', 'a+ b+ c+ d+ e+ d- a-', 3],
  ['when all that it followed are gone', 'a+ b+ c+ d+ e+ a- b- f+', 4],
  ['a new letter after tombstones of letters that it never saw', 'a+ b+ c+ x- y- z- d+', 3],
])('a full census still counts %s', (_, writes, count) => {
  const census = new Census(0, 2)
  census.add(
    writes.split(' ').map(([ref = '', sign], offset) => ({
      offset,
      key: Buffer.from(ref),
      value: sign === '+' ? Buffer.of() : null,
    })),
  )
  expect(census.count).toBe(count)
})
