import fc from 'fast-check'
import { expect, it } from 'vitest'
import type { Clock } from './clock.js'
import { RateLimiter } from './rate-limiter.js'

it('never lets more than the limit pass in any span, and nearly that many, however late its timers are', async () => {
  const limits = fc.record({ messages: fc.integer({ min: 1, max: 40 }), perMs: fc.integer({ min: 1, max: 5000 }) })
  const lateness = fc.array(fc.oneof(fc.nat(3), fc.nat(3000)), { minLength: 1 })
  await fc.assert(
    fc.asyncProperty(limits, lateness, async (limit, lates) => {
      let now = 0
      let lost = 0
      const clock: Clock = {
        now: () => now,
        monotonic: () => now,
        after(ms, callback) {
          const late = lates[now % lates.length] ?? 0
          lost += late + 1
          now += ms + late
          queueMicrotask(callback)
          return () => undefined
        },
      }
      const throttle = new RateLimiter(limit, clock)
      const caller = { active: true, hasExpired: false, cancelSignal: new AbortController().signal }
      const passed: number[] = []
      while (passed.length <= 3 * limit.messages) if (await throttle.acquire(caller)) passed.push(now)
      const spans = passed.slice(limit.messages).map((time, index) => time - (passed[index] ?? NaN))
      expect(Math.min(...spans)).toBeGreaterThanOrEqual(limit.perMs)
      expect(now).toBeLessThanOrEqual(3.03 * limit.perMs + lost)
    }),
    { seed: 1 },
  )
})
