import fc from 'fast-check'
import { expect, test } from 'vitest'
import { isRenewedCopy, renewalTimes } from './renewal-times.js'

const DAY_MS = 86_400_000

test("under a running worker the time left never falls to the alert's three days, whatever the contract's retention", () => {
  const holds = fc.property(fc.nat(14 * DAY_MS), (movedAgeMs) => {
    const { oldestMs, intervalMs, checkMs } = renewalTimes(14 * DAY_MS, movedAgeMs)
    expect(14 * DAY_MS - oldestMs - intervalMs - checkMs).toBeGreaterThan(3 * DAY_MS)
  })
  fc.assert(holds, { seed: 7 })
})

test('a dead letter that SQS moves in with four hours left is met by a pass in time', () => {
  const holds = fc.property(fc.nat(14 * DAY_MS - DAY_MS / 6), (movedAgeMs) => {
    const { intervalMs, checkMs } = renewalTimes(14 * DAY_MS, movedAgeMs)
    expect(movedAgeMs + intervalMs + checkMs).toBeLessThan(14 * DAY_MS)
  })
  fc.assert(holds, { seed: 7 })
})

test('a copy is told from a new dead letter of a worker whose clock is a day behind', () => {
  const { renewAgeMs } = renewalTimes(14 * DAY_MS, 0)
  expect([renewAgeMs, DAY_MS].map((ageMs) => isRenewedCopy(DAY_MS, DAY_MS + ageMs, 14 * DAY_MS))).toEqual([true, false])
})
