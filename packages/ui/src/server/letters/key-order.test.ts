import fc from 'fast-check'
import { expect, it } from 'vitest'
import { planRedrive, type Placed } from './key-order.js'

const letter = (sentMs: number, redrives = 0, key = 'ada'): Placed => ({ key, sentMs, redrives })
const all = () => true

/** The letters in the order in which the plan's passes would meet them. */
function runOf(queue: Placed[], isSelected: (each: Placed) => boolean = all) {
  return planRedrive(queue, isSelected).passes.flatMap((pass) => queue.filter((each) => pass.includes(each)))
}

it('runs each key in the order of its sends, or says that it is in doubt, whatever has been redriven and failed again', () => {
  const keys = fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 12 })
  const property = fc.property(keys, fc.array(fc.nat(4095), { maxLength: 3 }), (sent, redrives) => {
    let queue = sent.map((key, time) => letter(time, 0, key))
    for (const bits of redrives) {
      const isChosen = ({ sentMs }: Placed) => (bits >> sentMs) % 2 === 1
      const again = runOf(queue, isChosen).map((each) => ({ ...each, redrives: each.redrives + 1 }))
      queue = [...queue.filter((each) => !isChosen(each)), ...again]
    }
    const run = runOf(queue)
    const { doubtful, overtaking } = planRedrive(queue, all)
    const isInOrder = run.every(
      (each, at) => !run.slice(0, at).some((it) => it.key === each.key && it.sentMs > each.sentMs),
    )
    expect([run.length, overtaking, isInOrder]).toEqual([sent.length, 0, doubtful === 0])
    if (redrives.length < 2) expect(isInOrder).toBe(true)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

it('warns of the later message, and not of the earlier one that has failed again', () => {
  const queue = [letter(2), letter(1, 1)]
  expect(queue.map((one) => planRedrive(queue, (each) => each === one).overtaking)).toEqual([1, 0])
})

it("keeps the broker's order, in one pass, where only senders' clocks differ", () => {
  const queue = [letter(9), letter(3), letter(5)]
  expect(planRedrive(queue, all)).toEqual({ passes: [queue], overtaking: 0, doubtful: 0 })
})

it('is in doubt if a letter that has failed again was sent in the same millisecond as another', () => {
  expect(planRedrive([letter(1), letter(1, 1)], all).doubtful).toBe(1)
})
