import { escapeUnits, formatPath } from '../support/text.js'

/** How deep objects and arrays may nest. Schemas and handlers recurse, and a deep payload would overflow the stack. */
export const MAX_DEPTH = 64

const BEYOND_BMP = /[\ud800-\udfff\ufffe\uffff]/g
const utf8 = new TextDecoder('utf-8', { fatal: true })

/** The payload as UTF-8 JSON. Throws if reading it back would give something else. */
export function encodeJson(payload: unknown, charset: 'unicode' | 'bmp'): Uint8Array {
  checkJson(payload, [])
  const text = JSON.stringify(payload)
  return Buffer.from(charset === 'bmp' ? escapeUnits(text, BEYOND_BMP) : text)
}

/** The payload as its receiver will see it, from a body that `encodeJson` made. */
export function readBack(body: Uint8Array): unknown {
  return JSON.parse(utf8.decode(body))
}

/** Throws if the body is not UTF-8 JSON within the nesting limit. */
export function decodeJson(body: Uint8Array): unknown {
  if (body.length === 0) throw new Error('the body is empty')
  const payload = readBack(body)
  checkJson(payload, [])
  return payload
}

function checkJson(value: unknown, path: PropertyKey[]): void {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return
  if (typeof value !== 'object' || !isPlain(value)) {
    throw new Error(`${formatPath(['payload', ...path])} is ${describe(value)}, which JSON cannot carry`)
  }
  if (path.length === MAX_DEPTH) throw new Error(`the payload nests deeper than ${MAX_DEPTH} levels, or holds itself`)
  const isArray = Array.isArray(value)
  for (const key of isArray ? value.keys() : Object.keys(value)) {
    const child = (value as Record<PropertyKey, unknown>)[key]
    // An undefined property reads back the same. In an array it would come back as null.
    if (child === undefined && !isArray) continue
    path.push(key)
    checkJson(child, path)
    path.pop()
  }
}

/** Goes by the depth of the prototype chain, since test runners give each file an `Object` of its own. */
function isPlain(value: object): boolean {
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return false
  const prototype: unknown = Object.getPrototypeOf(value)
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null
}

function describe(value: unknown): string {
  if (typeof value === 'number' || value === undefined) return String(value)
  return `of type ${(value as { constructor?: { name: string } }).constructor?.name ?? typeof value}`
}
