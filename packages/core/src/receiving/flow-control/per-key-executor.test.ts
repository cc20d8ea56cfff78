import fc from 'fast-check'
import { expect, it } from 'vitest'
import { PerKeyExecutor } from './per-key-executor.js'

it('always runs exactly the oldest item of each key, and evicts only items that wait', () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('enter', 'enter', 'leave', 'evict'), fc.nat(2)), { size: 'medium' })
  fc.assert(
    fc.property(steps, (script) => {
      const running = new Set<number>()
      const executor = new PerKeyExecutor<number, number>((item) => running.add(item))
      let model: { key: number; item: number }[] = []
      for (const [item, [action, key]] of script.entries()) {
        const oldest = model.find((each) => each.key === key)
        if (action === 'enter') {
          model.push({ key, item })
          executor.enter(key, item)
        } else if (action === 'evict') {
          const doomed = model.map((each) => each.item).filter((each) => each % 3 === key && !running.has(each))
          expect(executor.evict((each) => each % 3 === key).sort((a, b) => a - b)).toEqual(doomed)
          model = model.filter((each) => !doomed.includes(each.item))
        } else if (oldest !== undefined) {
          model = model.filter((each) => each !== oldest)
          running.delete(oldest.item)
          executor.leave(key)
        }
        const heads = model.filter((each) => each === model.find((other) => other.key === each.key))
        expect(running).toEqual(new Set(heads.map((each) => each.item)))
      }
    }),
    { seed: 1 },
  )
})
