import type { Value } from './value.js'

/**
 * The values that a schema accepts. Unlike JSON Schema it says where the application's code decides, and which keys a
 * writer leaves out. A recursive schema is a cycle, which always passes through a union with an `anchor`.
 */
export type Shape =
  | { readonly type: 'any' | 'bigint' | 'date' }
  | EnumShape
  | StringShape
  | NumberShape
  | ArrayShape
  | ObjectShape
  | UnionShape
  | CodeShape

/** Literals, booleans and null. With no values, it accepts nothing. */
export interface EnumShape {
  readonly type: 'enum'
  readonly values: readonly Value[]
}

export interface StringShape {
  readonly type: 'string'
  readonly minLength?: number
  readonly maxLength?: number
  /** As `/source/flags`. All must match. */
  readonly patterns?: readonly string[]
}

export interface NumberShape {
  readonly type: 'number'
  readonly integer?: boolean
  readonly minimum?: number
  readonly exclusiveMinimum?: number
  readonly maximum?: number
  readonly exclusiveMaximum?: number
  readonly multipleOf?: readonly number[]
}

export interface ArrayShape {
  readonly type: 'array'
  /** A tuple's places. */
  readonly prefix?: readonly Shape[]
  readonly items: Shape
  readonly minItems?: number
  readonly maxItems?: number
}

export interface ObjectShape {
  readonly type: 'object'
  readonly fields: Readonly<Record<string, Shape>>
  /** A reader does without these, and a writer may leave them out. */
  readonly optional?: readonly string[]
  /** A reader does without these, and a writer always sends them. */
  readonly defaulted?: readonly string[]
  /** What a reader makes of each field that a message lacks. */
  defaults?: Readonly<Record<string, Value>>
  /** The values of all other keys. Absent: a reader ignores such keys, and a writer sends none. */
  readonly others?: Shape
  /** What the other keys must be. */
  readonly keys?: Shape
}

export interface UnionShape {
  readonly type: 'union'
  anchor?: number
  readonly of: Shape[]
}

/** Code decides, and all that is known of it is how it has answered. */
export interface CodeShape {
  readonly type: 'code'
  /** Such as `refinement`, `transform` or `format url`. */
  readonly does: readonly string[]
  /** It accepts nothing outside this. */
  readonly input: Shape
  /** What checks the code's result. */
  readonly next?: Shape
  accepts?: readonly Value[]
  refuses?: readonly Value[]
  /** What a transform has made of the values that it accepts. */
  gives?: readonly (readonly [input: Value, output: Value])[]
  /** What a fallback gives in place of a value that `next` refuses. */
  fallback?: Value
}

export const ANY: Shape = { type: 'any' }
export const NEVER: Shape = { type: 'enum', values: [] }
export const STRING: Shape = { type: 'string' }

/** What `does` has for a schema that takes a value of its own in place of any that it would refuse. */
export const FALLBACK = 'fallback'
/** What `does` has for a schema that converts a value of another type, and leaves one of its own type as it is. */
export const COERCION = 'coercion'

/** What `does` has for a function of the application that makes another value. */
export const TRANSFORM = 'transform'
/** What `does` has for a step such as `trim()`. */
export const REWRITE = 'rewrite'

export function code(does: string | readonly string[], input: Shape, next?: Shape): CodeShape {
  return { type: 'code', does: [does].flat(), input, next }
}

export function doesOnly({ does }: CodeShape, what: string): boolean {
  return does.length === 1 && does[0] === what
}

export function isNever(shape: Shape): boolean {
  return shape.type === 'enum' && shape.values.length === 0
}

/** The alternatives, none of which is a union. */
export function branchesOf(shape: Shape, seen = new Set<Shape>()): Exclude<Shape, UnionShape>[] {
  if (shape.type !== 'union') return [shape]
  if (seen.has(shape)) return []
  seen.add(shape)
  return shape.of.flatMap((each) => branchesOf(each, seen))
}

export function itemAt({ prefix, items }: ArrayShape, index: number): Shape {
  return prefix?.[index] ?? items
}

export function maxItemsOf({ prefix = [], items, maxItems = Infinity }: ArrayShape): number {
  return isNever(items) ? Math.min(prefix.length, maxItems) : maxItems
}

export function isRequired({ fields, optional, defaulted }: ObjectShape, name: string): boolean {
  return Object.hasOwn(fields, name) && !optional?.includes(name) && !defaulted?.includes(name)
}

export function isAlwaysSent({ fields, optional }: ObjectShape, name: string): boolean {
  return Object.hasOwn(fields, name) && !optional?.includes(name)
}

export function regExpOf(pattern: string): RegExp {
  const end = pattern.lastIndexOf('/')
  return new RegExp(pattern.slice(1, end), pattern.slice(end + 1))
}

/** A step of a path to a key, as it follows `payload`. */
export function stepTo(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`
}

/** The shapes directly inside this one, each with the step of the path that leads to it. */
export function partsOf(shape: Shape): [step: string, part: Shape][] {
  const present = (...parts: [string, Shape | undefined][]): [string, Shape][] =>
    parts.flatMap(([step, part]) => (part === undefined ? [] : [[step, part]]))
  switch (shape.type) {
    case 'array':
      return present(...(shape.prefix ?? []).map((part, at): [string, Shape] => [`[${at}]`, part]), ['[]', shape.items])
    case 'object': {
      const fields = Object.entries(shape.fields).map(([name, part]): [string, Shape] => [stepTo(name), part])
      return present(...fields, ['.*', shape.others], ['.(key)', shape.keys])
    }
    case 'union':
      return shape.of.map((part) => ['', part])
    case 'code':
      return present(['', shape.input], ['', shape.next])
    default:
      return []
  }
}

/** Each shape inside this one, and itself, once and with a path to it. */
export function placesOf(root: Shape): Map<Shape, string> {
  const places = new Map([[root, '']])
  for (const [shape, path] of places) {
    for (const [step, part] of partsOf(shape)) if (!places.has(part)) places.set(part, path + step)
  }
  return places
}

/** A list for a shape, which leaves out empty ones and does not depend on the order in the source. */
export function listOf<T>(items: Iterable<T>): T[] | undefined {
  const list = [...new Set(items)].sort()
  return list.length === 0 ? undefined : list
}
