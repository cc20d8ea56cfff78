import fc from 'fast-check'
import { expect, it } from 'vitest'
import { messageOf, truncate } from './text.js'

it('has a text for anything that can be thrown, or put in a message', () => {
  const anything = fc.anything({ withNullPrototype: true, withBigInt: true, withObjectString: true })
  fc.assert(
    fc.property(anything, (value) => {
      expect(messageOf(value)).toBeTypeOf('string')
      expect(messageOf(Object.assign(new Error(), { message: value }))).toBeTypeOf('string')
    }),
    { seed: 1 },
  )
  expect(messageOf(new AggregateError([new Error('a'), 'b']))).toBe('a; b')
  expect(messageOf(new TypeError())).toBe('TypeError')
})

it('truncates to the longest start that fits, between characters', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.nat(30), (text, maxBytes) => {
      const characters = Array.from(text)
      while (Buffer.byteLength(characters.join('')) > maxBytes) characters.pop()
      expect(truncate(text, maxBytes)).toBe(characters.join(''))
    }),
    { seed: 1 },
  )
})
