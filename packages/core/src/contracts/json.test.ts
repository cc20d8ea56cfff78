import { runInNewContext } from 'node:vm'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { MAX_DEPTH } from './copy.js'
import { decodeJson, encodeJson } from './json.js'

const nested = (depth: number): unknown => JSON.parse('['.repeat(depth) + ']'.repeat(depth))

it.each(['unicode', 'bmp'] as const)('reads back any JSON value (%s)', (charset) => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      const { body } = encodeJson([value, '\ud83d', '\uffff💳'], charset)
      expect(JSON.stringify(decodeJson(body).json)).toBe(JSON.stringify([value, '\ud83d', '\uffff💳']))
      expect(/[\ufffe-\u{10ffff}]/u.test(Buffer.from(body).toString())).toBe(charset === 'unicode')
    }),
    { seed: 1 },
  )
})

it('gives the schema exactly what the receiver will parse, in objects of its own', () => {
  const awkward: unknown[] = [
    -0,
    { a: undefined, 2: 1, 1: 2 },
    JSON.parse('{"__proto__":{"a":1}}'),
    Object.create(null),
  ]
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const { body, json } = encodeJson([awkward, value], 'unicode')
      expect(json).toStrictEqual(decodeJson(body).json)
      expect(Buffer.from(body).toString()).toBe(JSON.stringify([awkward, value]))
      expect((json as unknown[][])[0]?.[1]).not.toBe(awkward[1])
    }),
    { seed: 1 },
  )
})

it('names the path of what JSON would change, wherever it is', () => {
  const disguised = Object.assign([1], { toJSON: () => 2 })
  const bad = fc.constantFrom<unknown>(NaN, -Infinity, 1n, new Date(0), new Map(), /x/, Symbol(), String, disguised)
  fc.assert(
    fc.property(bad, fc.array(fc.boolean()), (value, inArray) => {
      const payload = inArray.reduceRight((inner, array) => (array ? [0, inner] : { a: inner }), value)
      const path = inArray.map((array) => (array ? '[1]' : '.a')).join('')
      expect(() => encodeJson(payload, 'unicode')).toThrow(`payload${path} is `)
    }),
    { seed: 1 },
  )
})

it('takes plain objects of any realm, and undefined only as a property', () => {
  const payload: unknown = [runInNewContext('({ a: [1], b: undefined })'), Object.create(null)]
  expect(decodeJson(encodeJson(payload, 'unicode').body).json).toEqual([{ a: [1] }, {}])
  for (const bad of [undefined, [undefined], Array(1)]) expect(() => encodeJson(bad, 'unicode')).toThrow('undefined')
})

it('has the same limit of depth on both sides', () => {
  expect(decodeJson(encodeJson(nested(MAX_DEPTH), 'unicode').body).json).toEqual(nested(MAX_DEPTH))
  expect(() => encodeJson(nested(MAX_DEPTH + 1), 'unicode')).toThrow('deeper than 64')
  expect(() => decodeJson(Buffer.from(JSON.stringify(nested(MAX_DEPTH + 1))))).toThrow('deeper than 64')
})

it.each([
  ['', /empty/],
  ['{"a":', /JSON/],
  ['"\xff"', /utf-8/],
  ['1e999', /Infinity/],
])('refuses the body %j', (bytes, problem) => {
  expect(() => decodeJson(Buffer.from(bytes, 'latin1'))).toThrow(problem)
})
