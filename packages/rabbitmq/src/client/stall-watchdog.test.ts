import type { Clock } from '@waybill/core/transport'
import { expect, test, vi } from 'vitest'
import { StallWatchdog } from './stall-watchdog.js'

function scene() {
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
  const overslept = vi.fn(() => life.abort())
  return { state, overslept, vigil: new StallWatchdog(1000, clock, life.signal, overslept) }
}

test('a process whose timers run is never taken for frozen', () => {
  const { state, overslept, vigil } = scene()
  for (; state.now < 10_000; state.now += 999) {
    vigil.check()
    state.timer?.()
  }
  expect(overslept).not.toHaveBeenCalled()
})

test('a message that comes before the timer finds the stall, once, and no timer is left', () => {
  const { state, overslept, vigil } = scene()
  state.now = 1000
  vigil.check()
  vigil.check()
  expect(overslept).toHaveBeenCalledOnce()
  expect(state.timer).toBeUndefined()
})
