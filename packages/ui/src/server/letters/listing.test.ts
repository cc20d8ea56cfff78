import type { DeadLetter } from '@waybill/core'
import type { LetterQueue } from '@waybill/operator'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import type { ReadRequest } from '../../protocol.js'
import { MAX_GROUPS } from './error-groups.js'
import { letterOf } from './letter.fixture.js'
import { Listing } from './listing.js'
import { rowOf } from './views.js'

async function listingOf(letters: Iterable<DeadLetter>, page?: ReadRequest['page']) {
  const listing = new Listing({} as LetterQueue, { subscription: '', search: { field: 'any', text: '' }, page })
  for (const letter of letters) {
    await listing.add(letter, () => Promise.resolve(rowOf(letter, { form: 'text', text: '{}' })))
  }
  return listing
}

function* many(count: number, fieldsOf: (index: number) => Partial<DeadLetter>) {
  for (let index = 0; index < count; index++) yield letterOf(index, fieldsOf(index))
}

/** A word of its own for each number. */
const wordOf = (index: number) => String(index).replace(/\d/g, (digit) => 'ghijklmnop'.charAt(Number(digit)))

it('selects exactly the letters of a group, knows which would pass their key, and forgets them once removed', async () => {
  const drawn = fc.record({ error: fc.constantFrom('declined', 'frozen'), key: fc.constantFrom('a', 'b', undefined) })
  const property = fc.asyncProperty(fc.array(drawn, { minLength: 1 }), async (fields) => {
    const letters = fields.map((each, index) => letterOf(index, each))
    const listing = await listingOf(letters)
    const { id: before, groups } = listing.view()
    const { id: group, error } = groups[0] ?? expect.unreachable()
    const wanted = letters.filter((letter) => letter.error === error)
    const passes = (letter: DeadLetter) =>
      letters
        .slice(0, letters.indexOf(letter))
        .some((each) => each.key && each.key === letter.key && each.error !== error)

    const selected = listing.select({ group })
    expect(selected.summary()).toMatchObject({ count: wanted.length, overtaking: wanted.filter(passes).length })
    for (const action of ['redrive', 'purge'] as const) {
      const [{ where, allFound } = expect.unreachable()] = selected.passesOf(action)
      const newcomer = letterOf(-1, { error })
      expect([allFound.aborted, [newcomer, ...letters, ...letters].filter(where), allFound.aborted]).toEqual([
        false,
        wanted,
        true,
      ])
    }

    listing.remove(selected)
    expect(listing.view()).toMatchObject({ matched: letters.length - wanted.length, groups: groups.slice(1) })
    expect([listing.id === before, listing.rowsOf(group).rows, listing.letter(wanted[0]?.ref ?? '')]).toEqual([
      false,
      [],
      undefined,
    ])
  })
  await fc.assert(property, { seed: 1 })
})

it('takes no more letters of one ref than it has counted', async () => {
  const twin = letterOf(0)
  const [{ where } = expect.unreachable()] = (await listingOf([twin, twin])).select({}).passesOf('purge')
  expect([twin, twin, twin].filter(where)).toHaveLength(2)
})

it('counts all of 100,000 letters with errors of their own, and keeps few groups, rows and bodies', async () => {
  const body = new Uint8Array(10_000)
  const listing = await listingOf(many(100_000, (index) => ({ body, error: wordOf(index % 20_000) })))
  const { matched, groups } = listing.view()
  expect([matched, listing.select({}).summary().count, groups.length]).toEqual([100_000, 100_000, MAX_GROUPS + 1])
  expect(groups[0]).toMatchObject({ id: 'other', count: 100_000 - 5 * MAX_GROUPS })

  const rows = groups.flatMap(({ id }) => listing.rowsOf(id).rows)
  expect(rows).toHaveLength(5 * MAX_GROUPS + 200)
  const whole = rows.filter(({ ref }) => listing.letter(ref))
  expect(whole.length * body.length).toSatisfy((bytes: number) => bytes > 4e6 && bytes <= 8 * 1024 * 1024)
})

it('keeps the rows of a later page on request', async () => {
  const letters = [...many(450, () => ({}))]
  const group = (await listingOf(letters)).view().groups[0]?.id ?? ''
  const { from, rows } = (await listingOf(letters, { group, from: 400 })).rowsOf(group)
  expect([from, rows.map(({ ref }) => ref)]).toEqual([400, letters.slice(400).map(({ ref }) => ref)])
})
