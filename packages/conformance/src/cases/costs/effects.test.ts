import { expect, it } from 'vitest'
import { assertWhole, tally } from './effects.js'

const byParity = (n: number): string => String(n % 2)

it.each([
  ['keys that interleave', [1, 0, 3, 2], { lost: 0, duplicated: 0, reordered: 0 }],
  ['a rerun from an older position', [0, 1, 2, 0, 1, 2, 2, 3], { lost: 0, duplicated: 4, reordered: 0 }],
  ['a loss that a duplicate would hide in a count', [0, 1, 1, 3], { lost: 1, duplicated: 1, reordered: 0 }],
  ['a message behind a later one of its key', [2, 0, 1, 3], { lost: 0, duplicated: 0, reordered: 1 }],
])('tallies %s', (_, effects, expected) => {
  expect(tally(effects, 4, byParity)).toEqual(expected)
})

it('takes any order where there are no keys', () => {
  expect(tally([2, 1, 0], 3).reordered).toBe(0)
})

it('refuses the effect of a message that was never sent', () => {
  expect(() => tally([0, 2], 2)).toThrow('never sent')
})

it('fails on a loss and on a wrong order, and not on a duplicate', () => {
  expect(() => assertWhole(tally([0], 2), 2)).toThrow('1 lost of 2 accepted')
  expect(() => assertWhole(tally([2, 1, 0], 3, byParity), 3)).toThrow('1 reordered of 3 accepted')
  expect(() => assertWhole(tally([0, 0], 1), 1)).not.toThrow()
})
