import { isDeepStrictEqual } from 'node:util'
import { isDate, isUint8Array } from 'node:util/types'

/** An array or a plain object. It goes by the depth of the prototype chain, since test runners give each file an `Object` of its own. */
export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return false
  const prototype: unknown = Object.getPrototypeOf(value)
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null
}

/** A value without parts that JSON lacks, and that a codec may carry. */
export function isCodecValue(value: unknown): boolean {
  return typeof value === 'bigint' || typeof value === 'number' || isUint8Array(value) || isDate(value)
}

/** Visits a schema's output and all that it visibly holds. The output may hold itself. */
export function forEachValue(root: unknown, visit: (value: unknown) => void): void {
  const seen = new Set<object>()
  const pending = [root]
  while (pending.length > 0) {
    const value = pending.pop()
    visit(value)
    if (typeof value !== 'object' || value === null || seen.has(value) || ArrayBuffer.isView(value)) continue
    seen.add(value)
    for (const child of value instanceof Map || value instanceof Set ? value : Object.values(value)) pending.push(child)
  }
}

/** Whether `value` is plain data that equals the copied payload. The order of keys, and keys that are `undefined`, do not count. */
export function equalsJson(value: unknown, json: unknown): boolean {
  if (typeof json !== 'object' || json === null) return value === json || Object.is(value, json)
  if (!isPlain(json)) return isDeepStrictEqual(value, json)
  if (!isPlain(value) || Array.isArray(value) !== Array.isArray(json)) return false
  if (Array.isArray(json)) return equalsItems(value as unknown as unknown[], json)
  let missing = 0
  for (const key in json) if (hasOwn(json, key)) missing++
  for (const key in value) {
    if (!hasOwn(value, key) || value[key] === undefined) continue
    if (!hasOwn(json, key) || !equalsJson(value[key], json[key])) return false
    missing--
  }
  return missing === 0
}

function equalsItems(items: readonly unknown[], json: readonly unknown[]): boolean {
  // The count of keys shows a hole, and a property that is not an item.
  if (items.length !== json.length || Object.keys(items).length !== json.length) return false
  return json.every((item, index) => equalsJson(items[index], item))
}

/** In a `for…in` loop V8 compiles this form to nothing, which it does not do for `Object.hasOwn`. `Object.keys` would allocate. */
export function hasOwn(value: object, key: string): boolean {
  return Object.prototype.hasOwnProperty.call(value, key)
}
