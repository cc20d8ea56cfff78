import fc from 'fast-check'
import { expect, test } from 'vitest'
import { SHORTEST_WAIT_MS, tierFor, TIERS_MS } from './tiers.js'

test('a hop never overshoots, and only a wait that the core would hold itself makes no progress', () => {
  const property = fc.property(fc.oneof(fc.nat(3000), fc.nat(14 * 86_400_000)), (delayMs) => {
    const hopMs = TIERS_MS[tierFor(delayMs)]
    expect(hopMs).toBeLessThanOrEqual(delayMs)
    expect(hopMs === 0).toBe(delayMs < SHORTEST_WAIT_MS)
  })
  fc.assert(property, { seed: 1 })
})
