import { compareNumber, splitNumber } from 'lossless-json'
import { forEachValue } from './values.js'

/** A double holds every number of up to 15 digits whose exponent has up to two. */
const MAY_BE_ROUNDED = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+e[-+]?\d{3})/i
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi

/** The most significant digits that `toPrecision` gives. */
const MAX_PRECISION = 100

/** Valid JSON, with each number that `JSON.parse` would round written as a string. `quoted` lists those numbers. */
export function quoteInexactNumbers(json: string): { text: string; quoted: string[] } {
  const quoted: string[] = []
  if (!MAY_BE_ROUNDED.test(json)) return { text: json, quoted }
  const text = json.replace(STRING_OR_NUMBER, (token) => {
    if (token.startsWith('"') || isExact(token)) return token
    quoted.push(token)
    return `"${token}"`
  })
  return { text, quoted }
}

function isExact(literal: string): boolean {
  const value = Number(literal)
  if (!Number.isFinite(value)) return false
  if (compareNumber(literal, String(value)) === 0) return true
  // C and its relatives print the double 0.1 as 0.10000000000000001. An integer gets no such allowance, since it may
  // be an id, and JavaScript would print other digits for it.
  const { length } = splitNumber(literal).digits
  return !Number.isInteger(value) && length <= MAX_PRECISION && compareNumber(literal, value.toPrecision(length)) === 0
}

/** The first of the `quoted` numbers that a schema has rounded after all, as `z.coerce.number()` does. */
export function roundedIn(output: unknown, quoted: readonly string[], input: unknown): string | undefined {
  const unaccounted = new Map<number, number>()
  const count = (step: number) => (value: unknown) => {
    if (typeof value === 'number') unaccounted.set(value, (unaccounted.get(value) ?? 0) + step)
  }
  forEachValue(output, count(1))
  forEachValue(input, count(-1))
  return quoted.find((literal) => (unaccounted.get(Number(literal)) ?? 0) > 0)
}
