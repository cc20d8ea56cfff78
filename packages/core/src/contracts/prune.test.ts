import fc from 'fast-check'
import { randomUUID } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { command } from './contract.js'
import { prune } from './prune.js'

async function sent(schema: z.ZodType, payload: unknown) {
  const output = await schema.parseAsync(structuredClone(payload))
  const json = await prune(command('c', { schema }), payload, output)
  return { json, output, received: await schema.parseAsync(structuredClone(json)) }
}

class Money {
  readonly #text: string
  constructor(cents: number, currency = 'EUR') {
    this.#text = `${cents} ${currency}`
  }
  toString() {
    return this.#text
  }
}

const date = z.string().transform((text) => new Date(text))
const generated = z.string().default(() => randomUUID())
const card = z.string().transform((digits) => digits.slice(-2))
const at = '2027-03-01T03:00:00+02:00'
const user = z.object({ userId: z.string(), at: date })
const row = { userId: 'u', at, passwordHash: 'secret' }
const kept = { userId: 'u', at }

describe('what the schema drops is left out', () => {
  const camelCase = (given: unknown) =>
    Object.fromEntries(Object.entries(given as object).map(([key, value]) => [key.replace('_id', 'Id'), value]))
  it.each<[string, z.ZodType, unknown, unknown]>([
    ['a plain object', z.object({ userId: z.string() }), row, { userId: 'u' }],
    ['a masked value', z.object({ card }), { card: '1234' }, { card: '34' }],
    ['a masked value beside a transform', user.extend({ card }), { ...row, card: '1234' }, { ...kept, card: '34' }],
    ['beside a transform', user, row, kept],
    ['in a list', z.array(user), [row, row], [kept, kept]],
    ['in a record', z.record(z.string(), user), { a: row }, { a: kept }],
    ['under a renamed key', z.object({ user }).transform((o) => ({ owner: o.user })), { user: row }, { user: kept }],
    ['before a reduction', user.transform(({ userId }) => userId), row, kept],
    ['before a class', user.transform(({ at }) => new Money(at.getTime())), row, kept],
    [
      'after a preprocessor',
      z.preprocess(camelCase, user),
      { user_id: 'u', at, password_hash: 'secret' },
      { user_id: 'u', at },
    ],
    ['after a clone', z.preprocess((given) => structuredClone(given), user), row, kept],
    ['read by another branch', z.union([z.object({ passwordHash: z.number() }), user]), row, kept],
    ['in an empty object', z.object({ at: date, meta: z.object({}) }), { at, meta: row }, { at, meta: {} }],
    ['with an asynchronous check', user.refine(() => Promise.resolve(true)), row, kept],
    ['beside a changing transform', user.transform((o) => ({ ...o, run: randomUUID() })), row, kept],
  ])('%s', async (_, schema, payload, expected) => {
    expect((await sent(schema, payload)).json).toEqual(expected)
  })
})

describe('what a handler would see stays', () => {
  it('applies a transform once', async () => {
    const schema = z.object({ cents: z.number().transform((euros) => euros * 100) })
    expect(await sent(schema, { cents: 2, note: 'x' })).toMatchObject({ json: { cents: 2 }, received: { cents: 200 } })
  })

  it('keeps what the schema passes through unread', async () => {
    const schema = z.object({ at: date, any: z.unknown(), some: z.custom((given) => 'userId' in (given as object)) })
    const payload = { at, any: { deep: [row] }, some: row }
    expect((await sent(schema, payload)).json).toEqual(payload)
  })

  it('keeps an optional key that only a private field shows', async () => {
    const schema = z
      .object({ cents: z.number(), currency: z.string().optional() })
      .transform(({ cents, currency }) => new Money(cents, currency))
    expect(String((await sent(schema, { cents: 5, currency: 'USD' })).received)).toBe('5 USD')
  })

  it.each([z.string().default('USD'), z.enum(['USD', 'EUR']).default('USD')])(
    "keeps a value that happens to be the sender's default (%#)",
    async (cur) => {
      const schema = z.object({ cur, at: date }).transform(({ cur, at }) => ({ currency: cur, at }))
      expect((await sent(schema, { cur: 'USD', at })).json).toEqual({ cur: 'USD', at })
    },
  )

  it('fills in no default whose absence a transform reports', async () => {
    const schema = z
      .object({ name: z.string().optional() })
      .transform(({ name }) => ({ name: name ?? '?', known: !!name }))
    expect((await sent(schema, {})).received).toEqual({ name: '?', known: false })
  })
})

describe('a generated default is fixed', () => {
  const scaled = z.number().transform((n) => n * 100)
  it.each<[string, z.ZodType, unknown]>([
    ['alone', z.object({ id: generated }), {}],
    ['beside a transform', z.object({ id: generated, at: date }), { at }],
    ['in place of a bad value', z.object({ id: z.uuid().catch(() => randomUUID()), at: date }), { id: 'x', at }],
    ['in each item', z.array(z.object({ id: generated, at: date })), [{ at }, { at, id: 'given' }, { at }]],
    ['as a date', z.object({ at: date.default(() => new Date(Math.random() * 1e12)) }), {}],
    ['beside a default that is no input', z.object({ a: generated, n: scaled.default(5), b: generated }), {}],
  ])('%s', async (_, schema, payload) => {
    const { output, received } = await sent(schema, payload)
    expect(received).toEqual(output)
  })

  it('beside a transform that changes with each run', async () => {
    const schema = z.object({ id: generated }).transform(({ id }) => ({ id, run: randomUUID() }))
    const { output, received } = await sent(schema, {})
    expect(received).toMatchObject({ id: (output as { id: string }).id })
  })
})

it('gives the receiver the output that the sender got, and no undeclared key, for any nesting of these features', async () => {
  type Drawn = { schema: z.ZodType; payload: unknown }
  const { tree } = fc.letrec<{ tree: Drawn; object: Drawn; list: Drawn }>((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<Drawn>(
        { schema: z.string(), payload: 'x' },
        { schema: date, payload: at },
        { schema: z.number().transform((n) => n + 1), payload: 1 },
        { schema: z.coerce.bigint(), payload: '12' },
        { schema: z.unknown(), payload: { free: [1] } },
      ),
      tie('object'),
      tie('list'),
    ),
    list: tie('tree').map(({ schema, payload }) => ({ schema: z.array(schema), payload: [payload, payload] })),
    object: fc.tuple(tie('tree'), tie('tree'), fc.boolean()).map(([a, b, withDefault]) => ({
      schema: z.object({ a: a.schema, b: b.schema, ...(withDefault && { id: generated }) }),
      payload: { a: a.payload, undeclared: 'secret', b: b.payload },
    })),
  }))
  await fc.assert(
    fc.asyncProperty(tree, async ({ schema, payload }) => {
      const { json, output, received } = await sent(schema, JSON.parse(JSON.stringify(payload)))
      expect(received).toEqual(output)
      expect(JSON.stringify(json)).not.toContain('secret')
    }),
    { seed: 1, numRuns: 200 },
  )
})
