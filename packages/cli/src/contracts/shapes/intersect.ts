import { ANY, branchesOf, code, isAlwaysSent, isRequired, listOf, type ObjectShape, type Shape } from './shape.js'
import { holds, own } from './value.js'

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
  if (a.type === 'object' && b.type === 'object' && !a.others && !b.others) return merged(a, b)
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

function merged(a: ObjectShape, b: ObjectShape): Shape {
  const names = Object.keys({ ...a.fields, ...b.fields })
  const free = names.filter((name) => !isRequired(a, name) && !isRequired(b, name))
  const isFilled = (name: string): boolean => isAlwaysSent(a, name) || isAlwaysSent(b, name)
  return {
    type: 'object',
    fields: Object.fromEntries(
      names.map((name) => [name, intersect(own(a.fields, name) ?? ANY, own(b.fields, name) ?? ANY)]),
    ),
    optional: listOf(free.filter((name) => !isFilled(name))),
    defaulted: listOf(free.filter(isFilled)),
  }
}
