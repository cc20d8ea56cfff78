import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nextHop, DELAY_TIERS_MS, type Hop } from './tiers.js'

const DAY_MS = 86_400_000

function journey(delayMs: number): Hop[] {
  const stays: Hop[] = []
  for (let left = delayMs; left > 0; left -= stays.at(-1)?.stayMs ?? 0) stays.push(nextHop(left))
  return stays
}

const delays = fc.oneof(fc.integer({ min: 1, max: 60_000 }), fc.integer({ min: 1, max: 30 * DAY_MS }))

test('the stays of a wait add up to exactly its length', () => {
  const property = fc.property(delays, (delayMs) => {
    expect(journey(delayMs).reduce((sum, { stayMs }) => sum + stayMs, 0)).toBe(delayMs)
  })
  fc.assert(property, { seed: 1, examples: [[1], [7 * DAY_MS]] })
})

test('all stay equally long in a queue, so that none is kept back by the one ahead, but for the shortest', () => {
  const property = fc.property(delays, (delayMs) => {
    const { tierMs, stayMs } = nextHop(delayMs)
    expect([tierMs, stayMs]).toEqual(delayMs < DELAY_TIERS_MS[0] ? [DELAY_TIERS_MS[0], delayMs] : [tierMs, tierMs])
  })
  fc.assert(property, { seed: 1 })
})

test('a wait of up to a week is moved fewer than 75 times', () => {
  const property = fc.property(fc.integer({ min: 1, max: 7 * DAY_MS }), (delayMs) => {
    expect(journey(delayMs).length).toBeLessThan(75)
  })
  fc.assert(property, { seed: 1, examples: [[36 * 16_384_000 - 1]] })
})
