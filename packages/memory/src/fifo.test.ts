import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Fifo } from './fifo.js'

it('behaves as an array does', () => {
  const steps = fc.array(fc.constantFrom('push', 'push', 'shift', 'rotate', 'delete'), { size: 'medium' })
  fc.assert(
    fc.property(steps, (script) => {
      const fifo = new Fifo<number>()
      const model: number[] = []
      for (const [item, step] of script.entries()) {
        if (step === 'push') {
          fifo.push(item)
          model.push(item)
        } else if (step === 'delete') fifo.delete(model.splice(1, 1)[0] ?? -1)
        else {
          const first = model.shift()
          expect(fifo[step]()).toBe(first)
          if (step === 'rotate' && first !== undefined) model.push(first)
        }
        expect([[...fifo], fifo.size, fifo.peek()]).toEqual([model, model.length, model[0]])
      }
    }),
    { seed: 1 },
  )
})
