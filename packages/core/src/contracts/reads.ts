import type { Contract } from './contract.js'
import { validate } from './validate.js'
import { forEachValue, isPlain } from './values.js'

/** For each object of a payload that its schema looked into: the keys that it looked for, present or not. */
export type Reads = ReadonlyMap<object, ReadonlySet<string>>

/** Runs the schema on a copy of the payload that records each access. Standard Schema has no way to ask for a shape. */
export async function trackReads(contract: Contract, payload: unknown): Promise<Reads> {
  const reads = new Map<object, Set<string>>()

  function tracked(value: unknown): unknown {
    if (!isPlain(value)) return value
    if (Array.isArray(value)) return value.map(tracked)
    const record = <Key>(key: Key): Key => {
      if (typeof key === 'string') reads.set(value, (reads.get(value) ?? new Set<string>()).add(key))
      return key
    }
    const copy = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, tracked(child)]))
    return new Proxy(copy, {
      get: (target, key) => Reflect.get(target, record(key)) as unknown,
      has: (target, key) => Reflect.has(target, record(key)),
      getOwnPropertyDescriptor: (target, key) => Reflect.getOwnPropertyDescriptor(target, record(key)),
      ownKeys: (target) => Reflect.ownKeys(target).map(record),
    })
  }

  const checked = await validate(contract, tracked(payload))
  // A schema that clones its input with `structuredClone` refuses a proxy, and then nothing is known.
  if (!checked.valid) return new Map()
  // Count as read whatever the schema passed through unexamined, since the handler may read it.
  forEachValue(checked.value, () => undefined)
  return reads
}
