import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { PAYLOAD_BYTES, paymentOf, paymentSchema } from './payment.js'
import { ArrivalCounter, type ArrivalCounterOptions } from './arrival-counter.js'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

function tallyOf(options: ArrivalCounterOptions) {
  const failures: string[] = []
  return { failures, counter: new ArrivalCounter({ fail: (error) => failures.push(String(error)) }, options) }
}

test('every payment is valid, and has the stated size', () => {
  const property = fc.property(fc.integer({ min: -1 }), (serial) => {
    expect(JSON.stringify(paymentSchema.parse(paymentOf(serial)))).toHaveLength(PAYLOAD_BYTES)
  })
  fc.assert(property, { seed: 5 })
})

test('a duplicate does not stand in for a payment that never arrives', async () => {
  const { counter, failures } = tallyOf({ alreadySent: 5000 })
  for (let serial = 1; serial < 5000; serial++) counter.record(paymentOf(serial))
  counter.record(paymentOf(1))
  void counter.until(0)
  await vi.advanceTimersToNextTimerAsync()
  expect(failures).toEqual(['Error: 1 of 5000 payments never arrived.'])
  expect(counter.duplicates).toBe(1)
})

test('a payment that was never sent fails the trial', () => {
  const { counter, failures } = tallyOf({ alreadySent: 1 })
  counter.record(paymentOf(-1))
  expect(failures).toEqual(['Error: Payment -1 was not expected.'])
})

test('order is checked within an account, and not across accounts', () => {
  const { counter, failures } = tallyOf({ ordered: true, alreadySent: 100_000 })
  const first = paymentOf(0)
  let second = paymentOf(1)
  while (second.accountId !== first.accountId) second = paymentOf(second.serial + 1)
  counter.record(second)
  counter.record(paymentOf(1))
  expect(failures).toEqual([])
  counter.record(first)
  expect(failures).toEqual([`Error: Payment 0 of ${first.accountId} arrived after ${second.serial}.`])
})

test('a lossy counter counts a loss, and takes it back if the payment comes after all', async () => {
  const { counter, failures } = tallyOf({ lossy: true, alreadySent: 2 })
  counter.record(paymentOf(0))
  await Promise.all([counter.until(0), vi.advanceTimersToNextTimerAsync()])
  expect(counter.lost).toBe(1)
  counter.record(paymentOf(1))
  expect([counter.lost, counter.outstanding, failures]).toEqual([0, 0, []])
})
