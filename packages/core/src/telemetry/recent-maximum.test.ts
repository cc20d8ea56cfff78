import fc from 'fast-check'
import { expect, it } from 'vitest'
import { RecentMaximum } from './recent-maximum.js'

it('keeps a value for at least one period, and for less than two', () => {
  const step = fc.record({ waitMs: fc.nat(25), value: fc.option(fc.nat(100), { freq: 2, nil: undefined }) })
  const property = fc.property(fc.array(step), (steps) => {
    const maximum = new RecentMaximum(10)
    const added: { at: number; value: number }[] = []
    let now = 0
    const since = (ms: number): number =>
      Math.max(...added.filter(({ at }) => now - at <= ms).map(({ value }) => value))
    for (const { waitMs, value } of steps) {
      now += waitMs
      if (value !== undefined) {
        maximum.add(value, now)
        added.push({ at: now, value })
      }
      expect(maximum.read(now) ?? -Infinity).toBeGreaterThanOrEqual(since(10))
      expect(maximum.read(now) ?? -Infinity).toBeLessThanOrEqual(since(19))
    }
  })
  fc.assert(property, { seed: 7 })
})
