import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Sequencer } from './sequencer.js'

it('passes values on in call order, whenever they come, and skips those that fail', async () => {
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), fc.array(fc.constantFrom('now', 'late', 'fails')), async (scheduler, kinds) => {
      const inOrder = new Sequencer()
      const passed: number[] = []
      const results = kinds.map(async (kind, index) => {
        const late = () => scheduler.schedule(Promise.resolve(index))
        const value = kind === 'now' ? index : kind === 'late' ? late() : late().then(() => Promise.reject(new Error()))
        return inOrder.run(value, (given) => passed.push(given))
      })
      const settled = await scheduler.waitFor(Promise.allSettled(results))
      expect(passed).toEqual([...kinds.keys()].filter((index) => kinds[index] !== 'fails'))
      expect(settled.map(({ status }) => status === 'rejected')).toEqual(kinds.map((kind) => kind === 'fails'))
      expect(inOrder.run('at once', String)).toBe('at once')
    }),
    { seed: 1 },
  )
})
