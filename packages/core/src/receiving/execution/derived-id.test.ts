import fc from 'fast-check'
import { expect, it } from 'vitest'
import { DerivedIds } from './derived-id.js'

const handled = { subscription: 'orders_1', id: 'm1', source: undefined }
const call = { contract: 'card-charged', payload: { cents: 5, card: 'é💳' }, options: {} }

it('gives the ids that inboxes already hold', () => {
  const ids = new DerivedIds(handled)
  expect([ids.next(call), ids.next(call)]).toEqual([
    'b4ecaf3e-54c9-8b0f-8aa4-1f8bf387e208',
    '27161b63-3824-85a4-8b5e-32357eb36dde',
  ])
})

it('depends on the handled message, on all that the call was given, and on where one part ends', () => {
  const ofHandled = [{ subscription: 'x' }, { id: 'x' }, { source: 'null' }, { subscription: 'orders_1m', id: '1' }]
  const options = [{ headers: { a: 'b' } }, { delayMs: 1 }, { expiresInMs: 1 }, { correlationId: 'x' }]
  const ofCall = [{}, { contract: 'x' }, { payload: { cents: 6 } }, ...options.map((given) => ({ options: given }))]
  const ids = [
    ...ofHandled.map((change) => new DerivedIds({ ...handled, ...change }).next(call)),
    ...ofCall.map((change) => new DerivedIds(handled).next({ ...call, ...change })),
  ]
  expect(new Set(ids).size).toBe(ids.length)
})

it('does not depend on the order of keys', () => {
  const idOf = (payload: unknown) => new DerivedIds(handled).next({ ...call, payload })
  expect(idOf([{ a: 1, b: { c: 1, d: 2 } }])).toBe(idOf([{ b: { d: 2, c: 1 }, a: 1 }]))
})

it('gives each call of a run its own id, and a rerun that skips and reorders calls only ids of equal calls', () => {
  const runs = fc
    .array(fc.nat(5), { maxLength: 12 })
    .chain((first) => fc.tuple(fc.constant(first), fc.shuffledSubarray(first)))
  const run = (payloads: number[]) => {
    const ids = new DerivedIds(handled)
    return new Map(payloads.map((payload) => [ids.next({ ...call, payload }), payload]))
  }
  fc.assert(
    fc.property(runs, ([first, second]) => {
      const [before, again] = [run(first), run(second)]
      expect([before.size, again.size]).toEqual([first.length, second.length])
      for (const [id, payload] of again) expect(before.get(id)).toBe(payload)
    }),
    { seed: 1 },
  )
})
