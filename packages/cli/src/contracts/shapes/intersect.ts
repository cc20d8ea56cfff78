import { isDeepStrictEqual } from 'node:util'
import { ANY, branchesOf, code, isRequired, listOf, type ObjectShape, type Shape } from './shape.js'
import { holds } from './value.js'

/** The values that both accept. Where that cannot be worked out, code decides. */
export function intersect(a: Shape, b: Shape): Shape {
  if (a.type === 'any') return b
  if (b.type === 'any') return a
  if (a.type === 'string' && b.type === 'string') {
    return {
      type: 'string',
      minLength: tighter(Math.max, a.minLength, b.minLength),
      maxLength: tighter(Math.min, a.maxLength, b.maxLength),
      patterns: listOf([...(a.patterns ?? []), ...(b.patterns ?? [])]),
    }
  }
  if (a.type === 'number' && b.type === 'number') {
    return {
      type: 'number',
      integer: a.integer ?? b.integer,
      minimum: tighter(Math.max, a.minimum, b.minimum),
      exclusiveMinimum: tighter(Math.max, a.exclusiveMinimum, b.exclusiveMinimum),
      maximum: tighter(Math.min, a.maximum, b.maximum),
      exclusiveMaximum: tighter(Math.min, a.exclusiveMaximum, b.exclusiveMaximum),
      multipleOf: listOf([...(a.multipleOf ?? []), ...(b.multipleOf ?? [])]),
    }
  }
  if (a.type === 'enum' && b.type === 'enum') {
    return { type: 'enum', values: a.values.filter((value) => holds(b.values, value)) }
  }
  if (a.type === 'object' && b.type === 'object' && canMerge(a, b)) return merged(a, b)
  if (isPlainUnion(a)) return { type: 'union', of: branchesOf(a).map((branch) => intersect(branch, b)) }
  if (isPlainUnion(b)) return { type: 'union', of: branchesOf(b).map((branch) => intersect(a, branch)) }
  return code('intersection', ANY, { type: 'array', prefix: [a], items: b })
}

export function tighter(pick: (...bounds: number[]) => number, ...bounds: (number | undefined)[]): number | undefined {
  const known = bounds.filter((bound): bound is number => Number.isFinite(bound))
  // JSON has no -0.
  return known.length === 0 ? undefined : pick(...known) + 0
}

/** A recursive union may not have its branches yet. */
function isPlainUnion(shape: Shape): boolean {
  if (shape.type !== 'union' || shape.anchor !== undefined) return false
  return shape.of.every((branch) => branch.type !== 'union' || isPlainUnion(branch))
}

/** The two sides must also give equal values for a field that they share, which a default or a transform can prevent. */
function canMerge(a: ObjectShape, b: ObjectShape): boolean {
  const shared = Object.keys(a.fields).filter((name) => Object.hasOwn(b.fields, name))
  const agrees = (name: string): boolean =>
    isDeepStrictEqual(a.fields[name], b.fields[name]) && !a.defaulted?.includes(name) && !b.defaulted?.includes(name)
  return a.others === undefined && b.others === undefined && shared.every(agrees)
}

function merged(a: ObjectShape, b: ObjectShape): Shape {
  const free = (names: readonly string[] = []): string[] =>
    names.filter((name) => !isRequired(a, name) && !isRequired(b, name))
  return {
    type: 'object',
    fields: { ...a.fields, ...b.fields },
    optional: listOf([...free(a.optional), ...free(b.optional)]),
    defaulted: listOf([...free(a.defaulted), ...free(b.defaulted)]),
    defaults: (a.defaults ?? b.defaults) && { ...a.defaults, ...b.defaults },
  }
}
