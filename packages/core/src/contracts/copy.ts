import { isDate, isUint8Array } from 'node:util/types'
import { formatPath } from '../support/text.js'
import { hasOwn, isCodecValue, isPlain } from './values.js'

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

/** A deep copy of what `copyJson` gave, which needs no checks. */
export function cloneJson(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json
  if (Array.isArray(json)) return json.map(cloneJson)
  const clone: Record<string, unknown> = { ...json }
  for (const key in clone) {
    if (typeof clone[key] === 'object' && hasOwn(clone, key)) clone[key] = cloneJson(clone[key])
  }
  return clone
}

export function checkDepth(depth: number): void {
  if (depth === MAX_DEPTH) throw new Error(`the payload nests deeper than ${MAX_DEPTH} levels, or holds itself`)
}

function copy(value: unknown, path: PropertyKey[], forCodec: boolean): unknown {
  if (isKeptAsItIs(value)) return value
  // JSON has no -0.
  if (value === 0) return forCodec ? value : 0
  if (forCodec && isCodecValue(value)) return copyCodecValue(value)
  if (!isPlain(value)) checkInstance(value, path, forCodec)
  checkDepth(path.length)
  return Array.isArray(value) ? copyItems(value, path, forCodec) : copyFields(value as object, path, forCodec)
}

function isKeptAsItIs(value: unknown): boolean {
  return (
    typeof value === 'string' || typeof value === 'boolean' || value === null || (Number.isFinite(value) && value !== 0)
  )
}

function copyItems(items: readonly unknown[], path: PropertyKey[], forCodec: boolean): unknown[] {
  const result: unknown[] = []
  for (const item of items) result.push(copyChild(item, result.length, path, forCodec))
  return result
}

function copyFields(value: object, path: PropertyKey[], forCodec: boolean): object {
  const result: Record<string, unknown> = {}
  for (const key in value) {
    if (!hasOwn(value, key)) continue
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
  if (isKeptAsItIs(child)) return child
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
  // A Protobuf message inherits the defaults of its unset fields, which are not sent.
  if (Object.hasOwn(instance, '$typeName')) return undefined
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
