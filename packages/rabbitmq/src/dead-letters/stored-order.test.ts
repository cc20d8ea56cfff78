import fc from 'fast-check'
import { expect, test } from 'vitest'
import { isInStoredOrder, storedOrder } from './stored-order.js'

interface Letter {
  readonly n: number
  readonly requeues: number
}

test('the first order is found again, wherever readers die and whatever they remove', () => {
  // Some letters are stored, and then a reader takes one for each flag, removes the flagged ones, and dies.
  const step = fc.record({ stored: fc.nat(8), removes: fc.array(fc.boolean(), { maxLength: 12 }) })
  fc.assert(
    fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
      const requeued: Letter[] = []
      const unread: Letter[] = []
      let n = 0
      for (const { stored, removes } of steps) {
        for (let i = 0; i < stored; i++) unread.push({ n: n++, requeues: 0 })
        const taken = removes.flatMap(() => requeued.shift() ?? unread.shift() ?? [])
        requeued.push(...taken.filter((_, i) => !removes[i]).map((it) => ({ ...it, requeues: it.requeues + 1 })))
      }
      const queue = [...requeued, ...unread]
      const [numbers, requeues] = [queue.map((it) => it.n), queue.map((it) => it.requeues)]
      const sorted = numbers.toSorted((a, b) => a - b)
      expect(storedOrder(requeues).map((position) => numbers[position])).toEqual(sorted)
      expect(isInStoredOrder(requeues)).toBe(numbers.join() === sorted.join())
    }),
    { seed: 1, numRuns: 1000 },
  )
})
