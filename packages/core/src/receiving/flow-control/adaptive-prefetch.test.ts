import fc from 'fast-check'
import { expect, it } from 'vitest'
import { AdaptivePrefetch } from './adaptive-prefetch.js'

function prefetch(settings: Partial<ConstructorParameters<typeof AdaptivePrefetch>[0]> = {}) {
  const time = { now: 0 }
  const clock = { now: () => 0, monotonic: () => time.now, after: () => () => undefined }
  return {
    time,
    window: new AdaptivePrefetch(
      { concurrency: 10, timeoutMs: 1000, maxLeaseMs: Infinity, ordered: false, ...settings },
      clock,
    ),
  }
}

it('holds about a quarter of a second of work, within its bounds, and forgets it after a lull', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 20_000 }), (perSecond) => {
      const { time, window } = prefetch()
      for (let done = 0; done < perSecond; done++) {
        time.now = (1000 * done) / perSecond
        window.finished()
      }
      expect(Math.abs(window.messages - Math.min(1024, Math.max(40, perSecond / 4)))).toBeLessThanOrEqual(1)
      time.now += 500
      expect(window.messages).toBe(40)
    }),
    { seed: 1 },
  )
})

it('is large from the start if ordered, and no more than a minute of work under a rate limit', () => {
  const slow = { messages: 1, perMs: 10_000 }
  const sizes = [{ ordered: true }, { ordered: true, rateLimit: slow }, { rateLimit: slow }, { concurrency: 500 }]
  expect(sizes.map((settings) => prefetch(settings).window.messages)).toEqual([1024, 16, 16, 2000])
})

it('never grows past what could get its turn within a lease', () => {
  const { window } = prefetch({ maxLeaseMs: 10_000 })
  for (let done = 0; done < 2000; done++) window.finished()
  expect(window.messages).toBe(100)
})
