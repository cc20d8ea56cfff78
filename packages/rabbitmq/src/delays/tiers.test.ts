import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nextHop, DELAY_TIERS_MS } from './tiers.js'

const DAY_MS = 86_400_000

function hopsOf(delayMs: number) {
  const hops: ReturnType<typeof nextHop>[] = []
  for (let left = delayMs; left > 0; left -= hops.at(-1)?.waitMs ?? 0) hops.push(nextHop(left))
  return hops
}

const delays = fc.oneof(fc.integer({ min: 1, max: 60_000 }), fc.integer({ min: 1, max: 30 * DAY_MS }))

test('the hops of a delay add up to exactly its length', () => {
  const property = fc.property(delays, (delayMs) => {
    expect(hopsOf(delayMs).reduce((sum, { waitMs }) => sum + waitMs, 0)).toBe(delayMs)
  })
  fc.assert(property, { seed: 1, examples: [[1], [7 * DAY_MS]] })
})

test('in every queue but the shortest all messages wait equally long, so that none holds up the next', () => {
  const property = fc.property(delays, (delayMs) => {
    const { tierMs, waitMs } = nextHop(delayMs)
    expect([tierMs, waitMs]).toEqual(delayMs < DELAY_TIERS_MS[0] ? [DELAY_TIERS_MS[0], delayMs] : [tierMs, tierMs])
  })
  fc.assert(property, { seed: 1 })
})

test('a delay of up to a week is moved fewer than 75 times', () => {
  const property = fc.property(fc.integer({ min: 1, max: 7 * DAY_MS }), (delayMs) => {
    expect(hopsOf(delayMs).length).toBeLessThan(75)
  })
  fc.assert(property, { seed: 1, examples: [[36 * 16_384_000 - 1]] })
})
