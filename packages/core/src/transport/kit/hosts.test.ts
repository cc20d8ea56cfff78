import fc from 'fast-check'
import { expect, it } from 'vitest'
import { WaybillError } from '../../support/errors.js'
import { dialAny, splitHost, type DialAttempt } from './hosts.js'

it.each([
  ['broker', 'broker', 7],
  ['broker:9', 'broker', 9],
  ['[::1]', '::1', 7],
  ['[::1]:9', '::1', 9],
])('splits %s', (given, host, port) => {
  expect(splitHost(given, 7)).toEqual({ host, port })
})

const FAILURES = {
  silent: () => new Error('no answer'),
  login: () => new WaybillError('AUTHENTICATION_FAILED', 'refused'),
  tls: () => Object.assign(new Error('expired'), { code: 'CERT_HAS_EXPIRED' }),
}

it('finds any host that is up, past refusals too, ends each failed try, and prefers a refusal to silence', async () => {
  const cluster = fc.array(fc.constantFrom('silent', 'silent', 'login', 'tls', 'up'), { minLength: 1, maxLength: 5 })
  await fc.assert(
    fc.asyncProperty(cluster, fc.nat(), async (states, start) => {
      const first = start % states.length
      const tries: (DialAttempt & { index: number; error: Error | undefined })[] = []
      const dial = (host: string, attempt: DialAttempt): Promise<string> => {
        const state = states[Number(host)] ?? 'up'
        const error = state === 'up' ? undefined : FAILURES[state]()
        tries.push({ ...attempt, index: Number(host), error })
        return error ? Promise.reject(error) : Promise.resolve(state)
      }
      const options = { signal: new AbortController().signal, timeoutMs: 600, first }
      const outcome = await dialAny(Object.keys(states), dial, options).catch((error: unknown) => error)
      const telling = tries.find(({ index }) => states[index] !== 'silent') ?? tries.at(-1)
      expect(outcome).toBe(states.includes('up') ? 'up' : telling?.error)
      if (!states.includes('up')) expect(tries).toHaveLength(states.length)
      tries.forEach(({ index, life, timeoutMs, error }, at) => {
        expect([index, timeoutMs]).toEqual([(first + at) % states.length, 600 / states.length])
        expect(life.signal.aborted).toBe(error !== undefined)
      })
    }),
    { seed: 1 },
  )
})

it("tries no further host after an abort, and rejects with the signal's reason", async () => {
  const life = new AbortController()
  let tries = 0
  const dial = (): Promise<never> => {
    life.abort(new Error(`stopped in try ${++tries}`))
    return Promise.reject(new Error('socket destroyed'))
  }
  await expect(dialAny(['a', 'b'], dial, { signal: life.signal, timeoutMs: 10 })).rejects.toThrow('stopped in try 1')
  expect(tries).toBe(1)
})
