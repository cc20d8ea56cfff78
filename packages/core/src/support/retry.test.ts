import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import type { Clock } from './clock.js'
import { repeat, retry } from './retry.js'

/** Every wait ends at once, and moves the time on by its length. */
function skippingClock(): Clock & { time: number; waits: number[] } {
  const clock = {
    time: 0,
    waits: [] as number[],
    jitter: 0,
    now: () => clock.time,
    monotonic: () => clock.time,
    after(ms: number, callback: () => void) {
      clock.waits.push(ms)
      clock.time += ms
      queueMicrotask(callback)
      return () => undefined
    },
  }
  return clock
}

const { signal } = new AbortController()
const upTo = (max: number) => fc.integer({ min: 1, max })

describe('retry', () => {
  it('stops at the first success, final error, last attempt or timeout, and rejects with the last error', async () => {
    const script = fc.array(fc.constantFrom('retriable', 'retriable', 'retriable', 'final'), { maxLength: 12 })
    await fc.assert(
      fc.asyncProperty(script, upTo(12), upTo(1200), async (failures, attempts, timeoutMs) => {
        let tries = 0
        const work = (): Promise<string> => {
          const failure = failures[tries++]
          return failure ? Promise.reject(new Error(failure, { cause: tries })) : Promise.resolve('done')
        }
        const when = (error: unknown): boolean => (error as Error).message === 'retriable'
        const policy = { clock: skippingClock(), signal, when, attempts, timeoutMs, backoff: () => 100 }
        const outcome = await retry(work, policy).catch((error: unknown) => (error as Error).cause)
        const decisive = [...failures, 'final'].indexOf('final') + 1
        expect(tries).toBe(Math.min(decisive, attempts, Math.ceil(timeoutMs / 100) + 1))
        expect(outcome).toBe(tries > failures.length ? 'done' : tries)
      }),
      { seed: 1 },
    )
  })

  it.each(['try', 'wait'])('starts no further try after an abort during a %s', async (during) => {
    const life = new AbortController()
    let tries = 0
    const work = (): Promise<never> => {
      if (during === 'try') life.abort()
      return Promise.reject(new Error(`try ${++tries}`))
    }
    const clock = { ...skippingClock(), after: () => (queueMicrotask(() => life.abort()), () => undefined) }
    await expect(retry(work, { clock, signal: life.signal, attempts: 5 })).rejects.toThrow('try 1')
  })

  it('backs off, reports each failure and the recovery, and takes its time limit from the error', async () => {
    const clock = skippingClock()
    const reports: unknown[] = []
    const errors = [new Error('slow'), new Error('slow'), new Error('slow')]
    const work = (): Promise<void> => {
      const error = errors[clock.waits.length]
      return error ? Promise.reject(error) : Promise.resolve()
    }
    const timeoutMs = (error: unknown): number => ((error as Error).message === 'slow' ? 1000 : 0)
    await retry(work, { clock, signal, timeoutMs, report: (error) => reports.push(error) })
    expect([clock.waits, reports]).toEqual([
      [50, 100, 200],
      [...errors, undefined],
    ])
    await expect(retry(() => Promise.reject(new Error('other')), { clock, signal, timeoutMs })).rejects.toThrow('other')
  })
})

describe('repeat', () => {
  it('backs off while steps fail at once, and starts again after a success or a long run', async () => {
    const clock = skippingClock()
    const life = new AbortController()
    const script = ['fail', 'fail', 'fail', 'run long', 'fail', 'succeed', 'fail']
    const reports: unknown[] = []
    const step = (): Promise<void> => {
      const next = script.shift()
      if (next === undefined) life.abort()
      if (next === 'run long') clock.time += 60_000
      return next === 'succeed' ? Promise.resolve() : Promise.reject(new Error(next))
    }
    await repeat(step, {
      clock,
      signal: life.signal,
      report: (error) => reports.push((error as Error | undefined)?.message),
    })
    expect(clock.waits).toEqual([50, 100, 200, 50, 100, 50])
    expect(reports).toEqual(['fail', 'fail', 'fail', 'run long', 'fail', undefined, 'fail'])
  })
})
