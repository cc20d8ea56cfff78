import { escapeUnits } from '../support/text.js'
import { checkDepth, copyJson } from './copy.js'
import { quoteInexactNumbers, type LongNumbers } from './numbers.js'
import { hasOwn } from './values.js'

const BEYOND_BMP = /[\ud800-\udfff\ufffe\uffff]/g
const utf8 = new TextDecoder('utf-8', { fatal: true })

/** A payload that is ready to send. */
export interface Encoded {
  readonly body: Uint8Array
  /** What the receiver will parse from `body`. It shares nothing with the caller's object. */
  readonly json: unknown
}

/** The payload as UTF-8 JSON. Throws if reading it back would give something else. */
export function encodeJson(payload: unknown, charset: 'unicode' | 'bmp'): Encoded {
  const json = copyJson(payload)
  const text = JSON.stringify(json)
  return { json, body: Buffer.from(charset === 'bmp' ? escapeUnits(text, BEYOND_BMP) : text) }
}

/** A body as its schema gets it. */
export interface Parsed {
  readonly json: unknown
  readonly numbers: LongNumbers
}

/** Throws if the body is not UTF-8 JSON within the nesting limit. `quoting`: further numbers to give as strings. */
export function decodeJson(body: Uint8Array, quoting?: ReadonlySet<string>): Parsed {
  if (body.length === 0) throw new Error('the body is empty')
  const original = utf8.decode(body)
  const json: unknown = JSON.parse(original)
  checkParsed(json, 0)
  const { text, numbers } = quoteInexactNumbers(original, quoting)
  return { json: numbers.quoted.length === 0 ? json : JSON.parse(text), numbers }
}

/** A result of `JSON.parse` can have only two faults: too much nesting, or a number that overflowed. */
function checkParsed(value: unknown, depth: number): void {
  if (value === Infinity || value === -Infinity) throw new Error(`a number in the payload reads as ${value}`)
  if (typeof value !== 'object' || value === null) return
  checkDepth(depth)
  if (Array.isArray(value)) for (const item of value) checkParsed(item, depth + 1)
  else for (const key in value) if (hasOwn(value, key)) checkParsed((value as Record<string, unknown>)[key], depth + 1)
}
