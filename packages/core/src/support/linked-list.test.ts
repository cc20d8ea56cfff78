import fc from 'fast-check'
import { expect, it } from 'vitest'
import { LinkedList, type ListNode } from './linked-list.js'

it('holds what a set would, in the same order, also when an item leaves twice', () => {
  fc.assert(
    fc.property(fc.array(fc.option(fc.nat(), { freq: 2 }), { size: 'medium' }), (steps) => {
      const [list, model] = [new LinkedList<number>(), new Set<number>()]
      const nodes: ListNode[] = []
      for (const pick of steps) {
        if (pick === null || nodes.length === 0) {
          model.add(nodes.length)
          nodes.push(list.add(nodes.length))
        } else expect(nodes[pick % nodes.length]?.remove()).toBe(model.delete(pick % nodes.length))
        expect([list.size, list.first()?.item]).toEqual([model.size, [...model][0]])
      }
      expect(list.clear()).toEqual([...model])
      expect([list.items(), nodes.some((node) => node.remove())]).toEqual([[], false])
    }),
    { seed: 1 },
  )
})
