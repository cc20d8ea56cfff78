import { isDate, isUint8Array } from 'node:util/types'
import { formatPath } from '../support/text.js'
import { isCodecValue, isPlain } from './values.js'

/** How deep objects and arrays may nest. Schemas and handlers recurse, and a deep payload would overflow the stack. */
export const MAX_DEPTH = 64

/** A deep copy. Throws if JSON would change the value. */
export function copyJson(value: unknown): unknown {
  return copy(value, [], false)
}

/** As `copyJson`, for a codec, which may also be given bigints, bytes, dates and numbers that are not finite. */
export function copyForCodec(value: unknown): unknown {
  return copy(value, [], true)
}

export function checkDepth(depth: number): void {
  if (depth === MAX_DEPTH) throw new Error(`the payload nests deeper than ${MAX_DEPTH} levels, or holds itself`)
}

function copy(value: unknown, path: PropertyKey[], forCodec: boolean): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
  // JSON has no -0.
  if (Number.isFinite(value)) return value === 0 && !forCodec ? 0 : value
  if (forCodec && isCodecValue(value)) return copyCodecValue(value)
  if (!isPlain(value)) checkInstance(value, path, forCodec)
  checkDepth(path.length)
  if (Array.isArray(value)) return Array.from(value, (item, index) => copyChild(item, index, path, forCodec))
  const result: Record<string, unknown> = {}
  for (const key of Object.keys(value as object)) {
    const child = (value as Record<string, unknown>)[key]
    // An `undefined` property can be left out, since it reads back as `undefined`. An array item would become `null`.
    if (child === undefined) continue
    // Assigning `__proto__` would set the prototype, whereas `JSON.parse` makes a property of that name.
    if (key === '__proto__')
      Object.defineProperty(result, key, { enumerable: true, writable: true, configurable: true })
    result[key] = copyChild(child, key, path, forCodec)
  }
  return result
}

function copyChild(child: unknown, key: PropertyKey, path: PropertyKey[], forCodec: boolean): unknown {
  path.push(key)
  const result = copy(child, path, forCodec)
  path.pop()
  return result
}

function copyCodecValue(value: unknown): unknown {
  // A Buffer's own `slice` shares its memory. This one copies, and keeps a Buffer a Buffer.
  if (isUint8Array(value)) return Uint8Array.prototype.slice.call(value)
  return isDate(value) ? new Date(value) : value
}

/** Throws unless the value is an instance of a class whose own fields are all that it holds. */
function checkInstance(value: unknown, path: PropertyKey[], forCodec: boolean): void {
  const isInstance = Object.prototype.toString.call(value) === '[object Object]'
  const hidden = isInstance ? hiddenStateOf(value as object) : undefined
  if (isInstance && hidden === undefined) return
  const problem = hidden === undefined ? '' : `, because ${hidden}`
  const carrier = forCodec ? 'a codec cannot be given' : 'JSON cannot carry'
  throw new Error(`${formatPath(['payload', ...path])} is ${describe(value)}, which ${carrier}${problem}`)
}

/** Why a copy of the instance's fields might lack some of its data. */
function hiddenStateOf(instance: object): string | undefined {
  const fields = Object.keys(instance).length
  if (Object.getOwnPropertyNames(instance).length > fields) return 'it has a field that is not enumerable'
  if ('toJSON' in instance) return 'it has a toJSON method'
  if (Symbol.iterator in instance) return 'it is iterable'
  for (let proto = prototypeOf(instance); proto !== null && prototypeOf(proto) !== null; proto = prototypeOf(proto)) {
    for (const name of Object.getOwnPropertyNames(proto)) {
      if (name === 'constructor') continue
      if (fields === 0) return 'it has methods and no public field'
      const member = Object.getOwnPropertyDescriptor(proto, name)
      if (member?.get !== undefined) return `its "${name}" is a getter`
      if (typeof member?.value !== 'function') return `its "${name}" is inherited`
    }
  }
  return undefined
}

function prototypeOf(value: object): object | null {
  return Object.getPrototypeOf(value) as object | null
}

function describe(value: unknown): string {
  if (typeof value === 'number' || value === undefined) return String(value)
  return `of type ${(value as { constructor?: { name: string } }).constructor?.name ?? typeof value}`
}
