import fc from 'fast-check'
import { expect, it } from 'vitest'
import { covers, overlaps } from './subjects.js'

const pattern = fc
  .tuple(fc.array(fc.constantFrom('a', 'b', '*'), { maxLength: 2 }), fc.constantFrom('a', 'b', '*', '>'))
  .map((words) => words.flat().join('.'))

/** Every subject of up to four words, with a word that no pattern names. */
const subjectsOf = (length: number): string[] =>
  length === 1
    ? ['a', 'b', 'c']
    : subjectsOf(length - 1).flatMap((start) => subjectsOf(1).map((end) => `${start}.${end}`))
const SUBJECTS = [1, 2, 3, 4].flatMap(subjectsOf)

function matchedBy(wildcards: string): string[] {
  const expression = new RegExp(`^${wildcards.replaceAll('.', '\\.').replaceAll('*', '\\w').replace('>', '.+')}$`)
  return SUBJECTS.filter((subject) => expression.test(subject))
}

it('compares two patterns as the subjects that they match do', () => {
  const property = fc.property(pattern, pattern, (outer, inner) => {
    const [wide, narrow] = [matchedBy(outer), matchedBy(inner)]
    expect(covers(outer, inner)).toBe(narrow.every((subject) => wide.includes(subject)))
    expect(overlaps(outer, inner)).toBe(narrow.some((subject) => wide.includes(subject)))
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
