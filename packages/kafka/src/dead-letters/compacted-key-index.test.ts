import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CompactedKeyIndex } from './compacted-key-index.js'

const logs = fc
  .array(fc.tuple(fc.nat(12), fc.boolean()), { maxLength: 60, size: 'max' })
  .map((writes) =>
    writes.map(([ref, kept], offset) => ({ offset, key: Buffer.from([ref]), value: kept ? Buffer.of() : null })),
  )

test('indexes of any capacity find the last copy of each letter that was not removed, in order', () => {
  const property = fc.property(logs, fc.integer({ min: 1, max: 14 }), (log, capacity) => {
    const live = log.filter((it) => it.value !== null && log.findLast(({ key }) => key.equals(it.key)) === it)
    const found: number[] = []
    for (let from: number | undefined = 0; from !== undefined;) {
      const index: CompactedKeyIndex = new CompactedKeyIndex(from, capacity)
      index.add(log.slice(0, 30))
      index.add(log)
      const offsets = [...index.offsets]
      expect(offsets.length).toBeLessThanOrEqual(capacity)
      if (index.fullAt === undefined) expect(found.length + index.count).toBe(live.length)
      found.push(...offsets)
      from = index.fullAt
    }
    expect(found).toEqual(live.map(({ offset }) => offset))
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ['the letters beyond it, and their tombstones', 'a+ b+ c+ d+ e+ d- a-', 3],
  ['when all that it tracked are gone', 'a+ b+ c+ d+ e+ a- b- f+', 4],
  ['a new letter after tombstones of letters that it never saw', 'a+ b+ c+ x- y- z- d+', 3],
])('a full index still counts %s', (_, writes, count) => {
  const index = new CompactedKeyIndex(0, 2)
  index.add(
    writes.split(' ').map(([ref = '', sign], offset) => ({
      offset,
      key: Buffer.from(ref),
      value: sign === '+' ? Buffer.of() : null,
    })),
  )
  expect(index.count).toBe(count)
})
