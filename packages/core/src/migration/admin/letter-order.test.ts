import fc from 'fast-check'
import { expect, it } from 'vitest'
import { aheadOfOlder, movedRef, nextRef, type PlacedLetter } from './letter-order.js'

const cut = { at: 1_800_000_000_000, errorMs: 1000 }

interface Letter extends PlacedLetter {
  readonly name: string
  /** Which broker it failed on, and then when in true time. */
  readonly rank: number
}

const RANKS = { leftOver: 0, old: 1e6, new: 2e6 }

/** One pass of `restoreKeyOrder`, which is killed after `steps` writes and removals. Gives whether it found work. */
function pass(queue: Letter[], steps: number): boolean {
  const misplaced = aheadOfOlder(queue, cut)
  for (const letter of queue.filter(({ ref }) => misplaced.has(ref))) {
    const ref = nextRef(letter.ref, cut)
    if (steps-- <= 0) break
    if (!queue.some((each) => each.ref === ref)) queue.push({ ...letter, ref })
    if (steps-- <= 0) break
    queue.splice(queue.indexOf(letter), 1)
  }
  return misplaced.size > 0
}

it("puts each key's dead letters in order, once each, whatever the clocks say and wherever runs are killed", () => {
  const key = fc.constantFrom('a', 'b')
  const arrival = fc.record({
    from: fc.constantFrom('old', 'new'),
    key,
    clockMs: fc.integer({ min: -1000, max: 1000 }),
  })
  const history = fc.array(fc.oneof(arrival, arrival, fc.nat(7)), { maxLength: 40, size: 'max' })
  const property = fc.property(fc.array(key, { maxLength: 3 }), history, (leftOver, events) => {
    const all: Letter[] = []
    const add = (from: keyof typeof RANKS, key: string, failedAt: number): Letter => {
      const name = `${from}~${all.length}`
      const letter = { name, key, failedAt, rank: RANKS[from] + all.length }
      all.push({ ...letter, ref: name })
      return { ...letter, ref: from === 'old' ? movedRef(name, cut) : name }
    }
    const queue = leftOver.map((key) => add('leftOver', key, cut.at - 60_000))
    for (const event of events) {
      if (typeof event === 'number') pass(queue, event)
      else queue.push(add(event.from, event.key, cut.at + event.clockMs))
    }
    for (let passes = 0; pass(queue, Infinity); passes++) expect(passes).toBeLessThan(all.length)

    const namesOf = (letters: Letter[], key: string) =>
      letters.filter((each) => each.key === key).map(({ name }) => name)
    const expected = all.toSorted((a, b) => a.rank - b.rank)
    for (const key of ['a', 'b']) expect(namesOf(queue, key)).toEqual(namesOf(expected, key))
  })
  fc.assert(property, { seed: 7, numRuns: 300 })
})

it('leaves alone the letters of other keys, and those without a key', () => {
  const letter = (key: string | undefined, ref: string) => ({ key, ref, failedAt: cut.at })
  const moved = [letter('a', movedRef('4', cut)), letter(undefined, movedRef('5', cut))]
  expect(aheadOfOlder([letter('a', '1'), letter('b', '2'), letter(undefined, '3'), ...moved], cut)).toEqual(
    new Set('1'),
  )
})
