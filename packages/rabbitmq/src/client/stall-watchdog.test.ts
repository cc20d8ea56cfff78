import { setImmediate } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import type { Clock } from 'waybill/transport'
import { StallWatchdog } from './stall-watchdog.js'

function setUp() {
  const state: { now: number; timer?: () => void } = { now: 0 }
  const clock: Clock = {
    now: () => state.now,
    monotonic: () => state.now,
    after(_, callback) {
      state.timer = callback
      return () => delete state.timer
    },
  }
  const life = new AbortController()
  const end = vi.fn(() => life.abort())
  const tickAt = async (now: number) => {
    state.now = now
    state.timer?.()
    await setImmediate()
  }
  return { state, end, tickAt, watchdog: new StallWatchdog(4000, { clock, signal: life.signal }, end) }
}

test('a process whose timers run is never taken for stalled', async () => {
  const { end, tickAt, watchdog } = setUp()
  for (let now = 0; now < 10_000; now += 999) await tickAt(now)
  expect(watchdog.check()).toBeUndefined()
  expect(end).not.toHaveBeenCalled()
})

test('each stall that a shorter heartbeat could notice is told apart, and ends nothing', async () => {
  const { state, end, tickAt, watchdog } = setUp()
  state.now = 1000
  expect(watchdog.check()).toBe(0)
  await tickAt(1000)
  await tickAt(1500)
  expect(watchdog.check()).toBe(0)
  await tickAt(5499)
  expect(watchdog.check()).toBe(1500)
  expect(end).not.toHaveBeenCalled()
})

test('a delivery that comes before the timer finds a stall of a whole lease, once, and no timer is left', async () => {
  const { state, end, watchdog } = setUp()
  state.now = 4000
  watchdog.check()
  watchdog.check()
  await setImmediate()
  expect(end).toHaveBeenCalledOnce()
  expect(state.timer).toBeUndefined()
})

test('deliveries do not hide a stall, since no heartbeat is sent between them', () => {
  const { state, end, watchdog } = setUp()
  for (; state.now <= 4000; state.now += 100) watchdog.check()
  expect(end).toHaveBeenCalledOnce()
})
