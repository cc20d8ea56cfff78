import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Batcher } from './batcher.js'

const upTo = (max: number) => fc.integer({ min: 1, max })
const turn = () => new Promise((resolve) => setImmediate(resolve))

it('flushes each item once and in order, within all three limits, however flushes and adds interleave', async () => {
  const limits = fc.record({ messages: upTo(5), bytes: upTo(30), inFlight: upTo(3) })
  const steps = fc.array(fc.oneof(upTo(20), fc.constantFrom('wait', 'finish')), { size: 'medium' })
  await fc.assert(
    fc.asyncProperty(limits, steps, async (limit, script) => {
      const batches: number[][] = []
      const open: (() => void)[] = []
      let most = 0
      const batcher = new Batcher<number>(limit, Number, (batch) => {
        batches.push(batch)
        return new Promise((resolve) => (most = Math.max(most, open.push(resolve))))
      })
      for (const step of script) {
        if (step === 'wait') await turn()
        else if (step === 'finish') open.pop()?.()
        else batcher.add(step)
      }
      for (await turn(); open.length > 0; await turn()) open.shift()?.()
      expect(batches.flat()).toEqual(script.filter((step) => typeof step === 'number'))
      expect(most).toBeLessThanOrEqual(limit.inFlight)
      for (const batch of batches) {
        expect(batch.length).toBeLessThanOrEqual(limit.messages)
        if (batch.length !== 1) expect(batch.reduce((a, b) => a + b)).toBeLessThanOrEqual(limit.bytes)
      }
    }),
    { seed: 1 },
  )
})
