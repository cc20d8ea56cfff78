import fc from 'fast-check'
import { expect, it } from 'vitest'
import { formatJson } from './format-json.js'

it('lays out any JSON as JSON.stringify does, however it was laid out before', () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 5, stringUnit: 'binary' }),
      fc.constantFrom('', '\t', '   '),
      (value, indent) => {
        const text = `${JSON.stringify(value, null, indent).replaceAll('\n', '\r\n')}\n`
        expect(formatJson(text, 'indented')).toBe(JSON.stringify(value, null, 2))
        expect(formatJson(text, 'compact')).toBe(JSON.stringify(value))
      },
    ),
    { seed: 1 },
  )
})

it('keeps what a parse would change, and resolves escapes', () => {
  expect(formatJson('{"b": 9007199254740993, "1": 1.10, "b": "Zo\\u00eb", "__proto__": [ ]}', 'compact')).toBe(
    '{"b":9007199254740993,"1":1.10,"b":"Zoë","__proto__":[]}',
  )
})

it.each(['', '{"a": 1,}', '<a b="c">, d</a>'])('leaves %j, which is no JSON', (text) => {
  expect(formatJson(text, 'indented')).toBe(text)
})

it('does not let deep nesting multiply the text', () => {
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth)
  expect(formatJson(nested(10_000), 'indented').length).toBeLessThan(40 * 20_000)
  expect(formatJson(nested(400_000), 'indented')).toHaveLength(800_000)
})
