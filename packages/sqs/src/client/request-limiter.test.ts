import { setImmediate as tick } from 'node:timers/promises'
import { systemClock } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { AwsError } from '../errors.js'
import { RequestLimiter } from './request-limiter.js'

/** Makes 200 requests, of which each round takes 6 of the 10 ms that one may take. */
async function run(outcome: () => Promise<void>) {
  const seen = { now: 0, made: 0, open: 0, most: 0 }
  const limiter = new RequestLimiter({ ...systemClock, monotonic: () => seen.now }, 10)
  const request = async () => {
    const endsAt = seen.now + 6
    seen.made++
    seen.most = Math.max(seen.most, ++seen.open)
    await tick()
    seen.now = Math.max(seen.now, endsAt)
    seen.open--
    return outcome()
  }
  const results = await Promise.allSettled(Array.from({ length: 200 }, () => limiter.run(request)))
  return { ...seen, rejected: results.filter(({ status }) => status === 'rejected').length }
}

test('32 requests run at a time, and all get their turn while answers come', async () => {
  expect(await run(() => Promise.resolve())).toMatchObject({ most: 32, made: 200, rejected: 0 })
})

test('requests that wait through an outage fail without being made', async () => {
  const { made, rejected } = await run(() => Promise.reject(new AwsError('unknown', 'Error', 'no answer')))
  expect(rejected).toBe(200)
  expect(made).toBeLessThanOrEqual(64)
})
