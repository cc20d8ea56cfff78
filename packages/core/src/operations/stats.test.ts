import fc from 'fast-check'
import { expect, it } from 'vitest'
import { combineStats, skewOf } from './stats.js'

it.each([
  [[], undefined],
  [[0, 0], 1],
  [[5, 5, 5], 1],
  [[0, 0, 0, 9], 4],
  [[1, 3], 1.5],
])('the skew of %j is %s', (partitions, skew) => {
  expect(skewOf(partitions)).toBe(skew)
})

it('keeps the skew between 1 and the number of partitions, at any scale', () => {
  const backlogs = fc.array(fc.nat(1_000_000), { minLength: 1, maxLength: 256 })
  const holds = fc.property(backlogs, (partitions) => {
    const skew = Number(skewOf(partitions))
    expect(skew).toBeGreaterThanOrEqual(1)
    expect(skew).toBeLessThanOrEqual(partitions.length)
    expect(skewOf(partitions.map((backlog) => 8 * backlog))).toBe(skew)
  })
  fc.assert(holds, { seed: 7 })
})

it("sums two brokers' counts, and leaves out a figure that either lacks", () => {
  const old = { backlog: 1, inFlight: 2, deadLetters: 3, oldestAgeMs: 900, deadLettersExpireInMs: 50 }
  const next = { backlog: 10, delayed: 5, deadLetters: 0, oldestAgeMs: 20, partitions: [4, 6] }
  expect(combineStats(old, next)).toStrictEqual({
    backlog: 11,
    deadLetters: 3,
    oldestAgeMs: 900,
    deadLettersExpireInMs: 50,
  })
  expect(combineStats(undefined, next)).toStrictEqual({})
})
