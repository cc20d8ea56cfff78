import fc from 'fast-check'
import { expect, it } from 'vitest'
import { LeaseDeadline, type LeaseDeadlineOptions } from './lease-deadline.js'

/** A deadline on a clock whose timers fire only in `fireTimers`, so that moving `time` alone is a stall. */
function setUp(options: Partial<LeaseDeadlineOptions> = {}) {
  const timers = new Map<() => void, number>()
  const state = { time: 0, expiries: 0 }
  const clock = {
    now: () => state.time,
    monotonic: () => state.time,
    after: (ms: number, callback: () => void) => (timers.set(callback, state.time + ms), () => timers.delete(callback)),
  }
  function fireTimers(earlyMs = 0): void {
    for (const [callback, at] of [...timers]) if (at - earlyMs <= state.time && timers.delete(callback)) callback()
  }
  const deadline = new LeaseDeadline({ clock, onExpired: () => state.expiries++, ...options })
  return { state, timers, fireTimers, deadline }
}

it('expires once, exactly when the clock reaches the deadline, through stalls, early timers and late renewals', () => {
  const step = fc.tuple(fc.constantFrom('stall', 'run', 'extend', 'extend', 'shorten', 'check'), fc.nat(60))
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const { state, timers, fireTimers, deadline } = setUp({ until: 100 })
      let until = 100
      for (const [action, ms] of steps) {
        if (action === 'stall' || action === 'run') state.time += ms
        if (action === 'run') fireTimers(2)
        if (action === 'check') expect(deadline.check()).toBe(state.time < until)
        if (action === 'extend') {
          deadline.extend(state.time + 3 * ms)
          if (state.time < until) until = Math.max(until, state.time + 3 * ms)
        }
        if (action === 'shorten') {
          deadline.shorten(state.time + ms)
          until = Math.min(until, state.time + ms)
        } else if (action !== 'stall') expect(state.expiries).toBe(state.time < until ? 0 : 1)
        expect(timers.size).toBe(1 - state.expiries)
      }
    }),
    { seed: 1, numRuns: 500 },
  )
})

it('has no deadline before the first renewal', () => {
  const { state, timers, deadline } = setUp()
  state.time = 1e9
  expect([deadline.check(), timers.size]).toEqual([true, 0])
  deadline.extend(++state.time)
  expect(deadline.check()).toBe(false)
})

it('passes harmlessly while nothing is held, and then loses a message that arrives before the next renewal', () => {
  let holding = false
  const { state, fireTimers, deadline } = setUp({ until: 100, isHolding: () => holding })
  state.time = 150
  fireTimers()
  deadline.extend(200)
  state.time = 250
  fireTimers()
  expect([deadline.until, state.expiries]).toEqual([200, 0])
  holding = true
  expect([deadline.check(), state.expiries]).toEqual([false, 1])
})

it('leaves no timer and tells nobody after its signal has aborted, but still reads the clock', () => {
  const life = new AbortController()
  const { state, timers, deadline } = setUp({ until: 100, signal: life.signal })
  life.abort()
  deadline.extend(200)
  expect(timers.size).toBe(0)
  state.time = 200
  expect([deadline.check(), state.expiries]).toEqual([false, 0])
})
