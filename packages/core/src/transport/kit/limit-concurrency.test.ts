import fc from 'fast-check'
import { expect, it } from 'vitest'
import { limitConcurrency } from './limit-concurrency.js'

it('starts work in order, fills its limit and never exceeds it, also when some work fails', async () => {
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), fc.integer({ min: 1, max: 4 }), fc.array(fc.boolean()), async (s, most, fails) => {
      const limit = limitConcurrency(most)
      const started: number[] = []
      let [running, peak] = [0, 0]
      const run = async (index: number): Promise<void> => {
        started.push(index)
        peak = Math.max(peak, ++running)
        await s.schedule(Promise.resolve())
        running--
        if (fails[index]) throw new Error('failed')
      }
      const outcomes = await s.waitFor(Promise.allSettled(fails.map((_, index) => limit(() => run(index)))))
      expect(outcomes.map(({ status }) => status === 'rejected')).toEqual(fails)
      expect([started, peak]).toEqual([[...fails.keys()], Math.min(most, fails.length)])
    }),
    { seed: 1 },
  )
})
