import fc from 'fast-check'
import { expect, it } from 'vitest'
import { decodeJson } from './json.js'

const parse = (text: string) => decodeJson(Buffer.from(text))

it('leaves every number that JavaScript writes a number', () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (value) => {
      expect(parse(JSON.stringify({ value })).json).toEqual({ value: value + 0 })
    }),
    { seed: 1, numRuns: 2000 },
  )
})

it('keeps every digit of an integer of any size, wherever it stands', () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), (value) => {
      const { a, b } = parse(`{"a": ${value},"b":[\n${value},${value}]}`).json as { a: unknown; b: unknown[] }
      expect([parse(` ${value}`).json, a, ...b].map(String)).toEqual(Array(4).fill(String(value)))
    }),
    { seed: 1, numRuns: 500 },
  )
})

it.each([
  ['9007199254740992', 9007199254740992],
  ['9007199254740993', '9007199254740993'],
  ['9007199254740993.0', '9007199254740993.0'],
  ['1152921504606846976', '1152921504606846976'],
  ['12345678901234567.89', '12345678901234567.89'],
  ['0.1000000000000000001', '0.1000000000000000001'],
  ['1e-400', '1e-400'],
  ['0.10000000000000001', 0.1],
  ['19.990000000000000000', 19.99],
  ['1.0E20', 1e20],
])('reads %s as %j', (literal, value) => {
  expect(parse(`[${literal}]`).json).toEqual([value])
})

it('leaves digits inside strings alone', () => {
  const text = String.raw`{"a\\":"\",9007199254740993","b":9007199254740993}`
  expect(parse(text).json).toEqual({ 'a\\': '",9007199254740993', b: '9007199254740993' })
})
