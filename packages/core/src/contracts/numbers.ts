import { compareNumber, splitNumber } from 'lossless-json'
import { forEachValue } from './values.js'

/** A double holds every number of up to 15 digits whose exponent has up to two. */
const MAY_BE_ROUNDED = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE][-+]?\d{3})/
/** As one more alternative of the pattern above, this would double its cost. */
const BARE_NUMBER = /^\s*[-\d]/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi
const LONG_INTEGER = /^-?\d{16,}$/

/** The most significant digits that `toPrecision` gives. */
const MAX_PRECISION = 100

/** The numbers of a body that a double may not hold, as they were written. */
export interface LongNumbers {
  /** The numbers that the schema gets as strings. */
  readonly quoted: readonly string[]
  /** Integers that JavaScript itself would write so. They stay numbers, though a conversion can give other digits. */
  readonly unquoted: readonly string[]
}

export const NO_LONG_NUMBERS: LongNumbers = { quoted: [], unquoted: [] }

/** Valid JSON, with each number that `JSON.parse` would round, and each of `also`, written as a string. */
export function quoteInexactNumbers(json: string, also?: ReadonlySet<string>): { text: string; numbers: LongNumbers } {
  if (!MAY_BE_ROUNDED.test(json) && !BARE_NUMBER.test(json)) return { text: json, numbers: NO_LONG_NUMBERS }
  const numbers = { quoted: [] as string[], unquoted: [] as string[] }
  const text = json.replace(STRING_OR_NUMBER, (token) => {
    if (token.startsWith('"')) return token
    const stays = isExact(token) && also?.has(token) !== true
    if (!stays) numbers.quoted.push(token)
    else if (LONG_INTEGER.test(token)) numbers.unquoted.push(token)
    return stays ? token : `"${token}"`
  })
  return { text, numbers }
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

/** The first of the quoted numbers that a schema has rounded after all, as `z.coerce.number()` does. */
export function roundedIn(output: unknown, input: unknown, { quoted }: LongNumbers): string | undefined {
  if (quoted.length === 0) return undefined
  const isMade = madeBySchema(output, input)
  return quoted.find((literal) => isMade(Number(literal)))
}

/** The unquoted integers that a schema has turned into a bigint or a string with other digits. */
export function misconvertedIn(output: unknown, input: unknown, { unquoted }: LongNumbers): string[] {
  if (unquoted.length === 0) return []
  const isMade = madeBySchema(output, input)
  return unquoted.filter((literal) =>
    [BigInt(Number(literal)), String(Number(literal))].some((value) => String(value) !== literal && isMade(value)),
  )
}

/** Tells whether the output holds a value more often than the input does. */
function madeBySchema(output: unknown, input: unknown): (value: unknown) => boolean {
  const surplus = new Map<unknown, number>()
  forEachValue(output, (value) => surplus.set(value, (surplus.get(value) ?? 0) + 1))
  forEachValue(input, (value) => surplus.set(value, (surplus.get(value) ?? 0) - 1))
  return (value) => (surplus.get(value) ?? 0) > 0
}
