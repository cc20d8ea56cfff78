import fc from 'fast-check'
import { expect, it } from 'vitest'
import { backoffMs } from './backoff.js'

const policy = fc
  .tuple(fc.nat(100_000), fc.nat(1e9))
  .map(([delayMs, more]) => ({ delayMs, maxDelayMs: delayMs + more }))
const inputs = [policy, fc.integer({ min: 1, max: 1e6 }), fc.double({ min: 0, max: 1, noNaN: true })] as const

it('is a whole number within its policy, and never shrinks from one failure to the next', () => {
  fc.assert(
    fc.property(...inputs, (backoff, failures, random) => {
      const wait = backoffMs(backoff, failures, random)
      expect(Number.isInteger(wait)).toBe(true)
      expect(wait).toBeGreaterThanOrEqual(backoff.delayMs)
      expect(wait).toBeLessThanOrEqual(backoff.maxDelayMs)
      expect(backoffMs(backoff, failures + 1, random)).toBeGreaterThanOrEqual(wait)
    }),
    { seed: 1 },
  )
})

it('doubles, adds up to half, and keeps its jitter at the cap', () => {
  const waits = (random: number) => [1, 2, 3, 99].map((n) => backoffMs({ delayMs: 100, maxDelayMs: 900 }, n, random))
  expect(waits(0)).toEqual([100, 200, 400, 600])
  expect(waits(1)).toEqual([150, 300, 600, 900])
})

it('stays 0 with a delay of 0, however many failures', () => {
  expect(backoffMs({ delayMs: 0, maxDelayMs: 60_000 }, 1e6, 1)).toBe(0)
})
