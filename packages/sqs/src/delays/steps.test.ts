import fc from 'fast-check'
import { expect, test } from 'vitest'
import { firstStep, nextStep } from './steps.js'

const HOUR_MS = 3_600_000
const DAY_MS = 24 * HOUR_MS
const delays = fc.oneof(...[20_000, 2 * HOUR_MS, 14 * DAY_MS].map((max) => fc.integer({ min: 1, max })))
const fraction = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true })

test("a wait of up to 14 days ends on time, within SQS's limits, in a copy that is under two days old", () => {
  const polls = fc.infiniteStream(fc.record({ nearLimit: fc.boolean(), random: fraction, restMs: fc.nat(61_000) }))
  fc.assert(
    fc.property(delays, polls, (dueAt, stream) => {
      let [now, storedAt] = [0, 0]
      let step = firstStep(dueAt)
      for (const { nearLimit, random, restMs } of stream) {
        const { action, seconds } = step
        const [least, most] = [action === 'live' ? 0 : 1, action === 'hide' ? 11 * 3600 : 900]
        if (!Number.isInteger(seconds) || seconds < least || seconds > most) expect.fail(`${action} for ${seconds} s`)
        if (action !== 'hide') storedAt = now
        now += seconds * 1000
        if (action === 'live') break
        now += restMs
        if (now - storedAt > 2 * DAY_MS) expect.fail('the copy has grown old')
        step = nextStep({ remainingMs: dueAt - now, ageMs: now - storedAt, nearLimit }, random)
      }
      // The core holds a message that is early.
      expect(now - dueAt).toBeGreaterThanOrEqual(dueAt < 10_000 ? -500 : 0)
      expect(now - dueAt).toBeLessThanOrEqual(dueAt < 10_000 ? 500 : 999)
    }),
    { seed: 1 },
  )
})

test('no message is hidden in a queue near the limit, and what is overdue goes live at once', () => {
  const week = { remainingMs: 7 * DAY_MS, ageMs: 0 }
  expect(nextStep({ ...week, nearLimit: false }, 0)).toEqual({ action: 'hide', seconds: 39_540 })
  expect(nextStep({ ...week, nearLimit: true }, 0)).toEqual({ action: 'wait', seconds: 900 })
  expect(nextStep({ remainingMs: -DAY_MS, ageMs: 0, nearLimit: true })).toEqual({ action: 'live', seconds: 0 })
})
