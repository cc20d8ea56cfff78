import { isUtf8 } from 'node:buffer'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { asText, decodeHeaderValue, encodeHeaderValue, percentDecode, percentEncode } from './header-values.js'

const bytes = fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' })).map((value) => Buffer.from(value))

test('any bytes come back as they were, and only UTF-8 reads as text', () => {
  const property = fc.property(bytes, (given) => {
    const value = decodeHeaderValue(given)
    expect(encodeHeaderValue(value)).toEqual(given)
    expect(value.isWellFormed()).toBe(isUtf8(given))
    expect(percentEncode(value)).toMatch(/^[!#-~]*$/)
    expect(percentDecode(percentEncode(value))).toBe(value)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('ids of different bytes stay different as UTF-8', () => {
  const ids = Array.from({ length: 256 }, (_, byte) => asText(decodeHeaderValue(Buffer.of(0, byte))))
  expect(new Set(ids.map((id) => Buffer.from(id).toString('hex'))).size).toBe(256)
})

test('a percent sign that begins no escape stays, beside text and escapes', () => {
  expect(percentDecode('é 100% %41%')).toBe('é 100% A%')
})
