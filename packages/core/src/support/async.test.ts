import { setImmediate } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { allSettledOrThrow, deferred } from './async.js'

it('allSettledOrThrow waits for all, and rejects with the first failure in the array', async () => {
  const late = deferred()
  const outcome = allSettledOrThrow([late.promise, Promise.reject(new Error('early'))]).catch(String)
  expect(await Promise.race([outcome, setImmediate('waiting')])).toBe('waiting')
  late.reject(new Error('late'))
  expect(await outcome).toBe('Error: late')
})
