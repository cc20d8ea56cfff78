import { escapeUnits, formatPath } from '../support/text.js'
import { quoteInexactNumbers, type LongNumbers } from './numbers.js'
import { isPlain } from './values.js'

/** How deep objects and arrays may nest. Schemas and handlers recurse, and a deep payload would overflow the stack. */
export const MAX_DEPTH = 64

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

/** A deep copy. Throws if JSON would change the value. */
export function copyJson(value: unknown, path: PropertyKey[] = []): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
  // JSON has no -0.
  if (Number.isFinite(value)) return value === 0 ? 0 : value
  if (!isPlain(value)) {
    throw new Error(`${formatPath(['payload', ...path])} is ${describe(value)}, which JSON cannot carry`)
  }
  checkDepth(path.length)
  if (Array.isArray(value)) return Array.from(value, (item, index) => copyChild(item, index, path))
  const copy: Record<string, unknown> = {}
  for (const key of Object.keys(value)) {
    const child = value[key]
    // An `undefined` property can be left out, since it reads back as `undefined`. An array item would become `null`.
    if (child === undefined) continue
    // Assigning `__proto__` would set the prototype, whereas `JSON.parse` makes a property of that name.
    if (key === '__proto__') Object.defineProperty(copy, key, { enumerable: true, writable: true, configurable: true })
    copy[key] = copyChild(child, key, path)
  }
  return copy
}

function copyChild(child: unknown, key: PropertyKey, path: PropertyKey[]): unknown {
  path.push(key)
  const copy = copyJson(child, path)
  path.pop()
  return copy
}

/** A result of `JSON.parse` can have only two faults: too much nesting, or a number that overflowed. */
function checkParsed(value: unknown, depth: number): void {
  if (value === Infinity || value === -Infinity) throw new Error(`a number in the payload reads as ${value}`)
  if (typeof value !== 'object' || value === null) return
  checkDepth(depth)
  for (const child of Array.isArray(value) ? value : Object.values(value)) checkParsed(child, depth + 1)
}

function checkDepth(depth: number): void {
  if (depth === MAX_DEPTH) throw new Error(`the payload nests deeper than ${MAX_DEPTH} levels, or holds itself`)
}

function describe(value: unknown): string {
  if (typeof value === 'number' || value === undefined) return String(value)
  return `of type ${(value as { constructor?: { name: string } }).constructor?.name ?? typeof value}`
}
