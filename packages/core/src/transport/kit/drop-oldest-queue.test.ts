import fc from 'fast-check'
import { expect, it } from 'vitest'
import { DropOldestQueue } from './drop-oldest-queue.js'

it('keeps the newest items that fit, in order, and counts the rest', () => {
  const property = fc.property(fc.array(fc.option(fc.nat(30)), { maxLength: 60, size: 'max' }), (steps) => {
    const backlog = new DropOldestQueue({ messages: 4, bytes: 25 })
    const kept: { size: number }[] = []
    for (const size of steps) {
      if (size === null) {
        expect(backlog.shift()).toBe(kept.shift())
        continue
      }
      const item = { size }
      const before = kept.push(item)
      while (kept.length > 4 || (kept.length > 1 && kept.reduce((sum, { size }) => sum + size, 0) > 25)) kept.shift()
      expect(backlog.push(item)).toBe(before - kept.length)
    }
  })
  fc.assert(property, { seed: 4222, numRuns: 100 })
})
