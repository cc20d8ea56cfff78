import { systemClock, type Clock } from '@waybill/core/internal'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { PullWindow } from './pull-window.js'

const clock: Clock = {
  ...systemClock,
  monotonic: () => Date.now(),
  after(ms, fire) {
    const timer = setTimeout(fire, ms)
    return () => clearTimeout(timer)
  },
}

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

/** How long a pull waits at a full window of 1,500, from which `settled(ms)` messages leave in each millisecond. */
async function waitMs(settled: (ms: number) => number): Promise<number> {
  const window = new PullWindow({ messages: 1500, bytes: Infinity }, clock)
  for (let n = 0; n < 1500; n++) window.enter(0)
  const pull = vi.fn()
  void window.wait(new AbortController().signal).then(pull)
  let ms = 0
  for (; pull.mock.calls.length === 0; ms++) {
    for (let n = 0; n < settled(ms); n++) window.leave(0)
    await vi.advanceTimersByTimeAsync(1)
  }
  return ms
}

it('refills the room that a batch has left, since nothing more will be settled', async () => {
  expect(await waitMs((ms) => (ms === 0 ? 500 : 0))).toBeLessThanOrEqual(21)
})

it('waits for half of the window while messages are being settled', async () => {
  expect(await waitMs(() => 5)).toBe(150)
})

it('waits no longer than a quarter of a second for that', async () => {
  expect(await waitMs(() => 1)).toBe(250)
})
