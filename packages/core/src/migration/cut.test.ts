import fc from 'fast-check'
import { expect, it } from 'vitest'
import { systemClock } from '../support/clock.js'
import { Cut } from './cut.js'

const T = 1_000_000
const cutAt = (time: number, errorMs: number) =>
  new Cut({ cutAt: T, maxClockErrorMs: errorMs }, { ...systemClock, now: () => time })

/** A clock error, two clocks that are within it, and a true time near the cut. */
const cases = fc.integer({ min: 10, max: 40 }).chain((errorMs) => {
  const skew = fc.integer({ min: -errorMs, max: errorMs })
  return fc.tuple(fc.constant(errorMs), skew, skew, fc.integer({ min: T - 5 * errorMs, max: T + 5 * errorMs }))
})

it('never lets one process use the new broker in order while another counts a confirmation from the old one', () => {
  fc.assert(
    fc.property(cases, ([errorMs, first, second, time]) => {
      const [a, b] = [cutAt(time + first, errorMs), cutAt(time + second, errorMs)]
      expect(a.passed && !b.closed).toBe(false)
      expect(a.passedEverywhere && !b.passed).toBe(false)
      expect(a.startsOnOld(true) && a.closed).toBe(false)
    }),
    { seed: 1, numRuns: 2000 },
  )
})

it('never comes without a time', () => {
  const cut = new Cut({ cutAt: undefined, maxClockErrorMs: 10 }, systemClock)
  expect([cut.scheduled, cut.startsOnOld(true), cut.closed, cut.passed]).toEqual([false, true, false, false])
})
