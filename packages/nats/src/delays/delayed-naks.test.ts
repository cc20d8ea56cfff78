import type { Clock } from '@waybill/core/internal'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Lease } from '../consuming/acks.js'
import { DelayedNakBatcher } from './delayed-naks.js'
import { tierFor } from './tiers.js'

const WEEK_MS = 7 * 86_400_000
const durable = { stream: 'wait', name: 'short' }

/** Adds one message at each of these times, and returns the naks that the server would get. */
function naksFor(delayMs: number, times: number[]) {
  let now = 0
  let timer: { at: number; fire: () => void } | undefined
  const clock: Clock = {
    now: () => now,
    monotonic: () => now,
    after(ms, fire) {
      timer = { at: now + ms, fire }
      return () => (timer = undefined)
    },
  }
  const runUntil = (time: number) => {
    while (timer !== undefined && timer.at <= time) {
      const { at, fire } = timer
      ;[now, timer] = [at, undefined]
      fire()
    }
    now = time
  }
  const naks: { sentAt: number; dueAt: number; backAt: number }[] = []
  const batcher = new DelayedNakBatcher(
    tierFor(delayMs),
    { release: ({ subject }, ms: number) => void naks.push({ sentAt: now, dueAt: Number(subject), backAt: now + ms }) },
    clock,
    new AbortController().signal,
  )
  for (const time of times) {
    runUntil(time)
    batcher.add(new Lease(durable, String(time + delayMs)), time + delayMs)
  }
  runUntil(Infinity)
  return naks
}

it('brings each message back no earlier than it is due, and within 30 ms or 2.5% after, up to a week', () => {
  const delay = fc.oneof(...[100, 20_000, 600_000, WEEK_MS].map((max) => fc.integer({ min: 1, max })))
  const property = fc.property(delay, fc.array(fc.nat(3000), { minLength: 1 }), (delayMs, offsets) => {
    const times = offsets.map((offset) => 1_700_000_000_000 + offset).toSorted((a, b) => a - b)
    const naks = naksFor(delayMs, times)
    expect(naks.map(({ dueAt }) => dueAt)).toEqual(times.map((time) => time + delayMs))
    for (const { dueAt, backAt } of naks) {
      expect(backAt).toBeGreaterThanOrEqual(dueAt)
      expect(backAt - dueAt).toBeLessThanOrEqual(Math.max(30, delayMs / 40))
    }
  })
  fc.assert(property, { seed: 4222, numRuns: 200, examples: [[WEEK_MS, [0, 1]]] })
})

it('leaves the server more than 10 ms of quiet between the naks of a steady flow', () => {
  const everyMillisecond = Array.from({ length: 500 }, (_, n) => n)
  const sendings = [...new Set(naksFor(100, everyMillisecond).map(({ sentAt }) => sentAt))]
  expect(sendings).toEqual(Array.from({ length: 21 }, (_, n) => 25 * n))
})
