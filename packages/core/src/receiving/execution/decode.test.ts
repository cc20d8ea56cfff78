import fc from 'fast-check'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { command } from '../../contracts/contract.js'
import { decode } from './decode.js'

const decoded = (schema: z.ZodType, json: string) =>
  decode(
    command('c', { schema }),
    { body: Buffer.from(json), headers: {} },
    { maxBytes: Infinity, bound: (work) => work },
  )

it('gives a schema that takes strings or bigints every digit of an integer, also of one that ends in zeros', () => {
  const integers = fc
    .tuple(fc.bigInt({ min: -(10n ** 19n), max: 10n ** 19n }), fc.bigInt({ min: 0n, max: 9n }))
    .map(([value, zeros]) => (value / 10n ** zeros) * 10n ** (zeros + (zeros % 5n)))
  fc.assert(
    fc.property(integers, (value) => {
      expect(decoded(z.coerce.bigint(), String(value))).toEqual({ payload: value })
      expect(decoded(z.coerce.string(), String(value))).toEqual({ payload: String(value) })
    }),
    { seed: 1, numRuns: 1000 },
  )
})

it('keeps a large number of a JavaScript sender a number, beside an id that needs its digits', () => {
  const schema = z.object({ bytes: z.number(), any: z.unknown(), id: z.coerce.bigint() })
  expect(decoded(schema, `{"bytes":${2 ** 60},"any":${2 ** 61},"id":1234567890123450000}`)).toEqual({
    payload: { bytes: 2 ** 60, any: 2 ** 61, id: 1234567890123450000n },
  })
})

it.each([z.number(), z.coerce.number(), z.string().transform(Number)])(
  'refuses a schema that would round (%#)',
  (schema) => {
    expect(decoded(z.object({ id: schema }), '{"id":9007199254740993}')).toMatchObject({
      reason: 'invalid-payload',
      error: expect.stringContaining('cannot hold 9007199254740993') as string,
    })
  },
)
