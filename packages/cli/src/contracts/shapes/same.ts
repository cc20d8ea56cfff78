import { isDeepStrictEqual } from 'node:util'
import { changedDefault, changedFallback, changedOutput } from './output.js'
import { branchesOf, isNever, partsOf, type CodeShape, type Shape } from './shape.js'
import { holds, type Value } from './value.js'

/**
 * Whether two shapes describe one schema. Code in the same place counts as the same unless it has answered differently.
 * With `values`, it does not count which of an object's fields may be absent, or whether it refuses other keys.
 */
export function isSame(first: Shape, second: Shape, only?: 'values'): boolean {
  const visited = new Map<Shape, Set<Shape>>()
  const pending: [Shape, Shape][] = [[first, second]]
  for (const [one, other] of pending) {
    const partners = visited.get(one) ?? new Set()
    if (partners.has(other)) continue
    visited.set(one, partners.add(other))
    const [ones, others] = [branchesOf(one), branchesOf(other)]
    if (ones.length !== others.length) return false
    for (const [index, a] of ones.entries()) {
      const b = others[index] as Shape
      const [partsOfA, partsOfB] = [countedPartsOf(a, only), new Map(countedPartsOf(b, only))]
      if (!isDeepStrictEqual(settingsOf(a, only), settingsOf(b, only))) return false
      if (!only && a.type === 'object' && b.type === 'object') {
        if (Object.keys(a.fields).some((name) => changedDefault(a, b, name))) return false
      }
      if (a.type === 'code' && b.type === 'code') {
        if (disputed(a, b).length + disputed(b, a).length > 0) return false
        if (changedOutput(a, b) ?? changedFallback(a, b)) return false
        pending.push([a.input, b.input])
        if (a.next && b.next) pending.push([a.next, b.next])
      } else for (const [step, part] of partsOfA) pending.push([part, partsOfB.get(step) as Shape])
    }
  }
  return true
}

/** The values that the writer's code has accepted and the reader's has refused. */
export function disputed(writer: CodeShape, reader: CodeShape): Value[] {
  return (writer.accepts ?? []).filter((value) => holds(reader.refuses ?? [], value))
}

const NO_SETTINGS = new Set(
  'prefix items fields others keys input next accepts refuses gives fallback defaults'.split(' '),
)

/** All of a shape but the shapes inside it, of which only the places count. */
function settingsOf(shape: Shape, only: 'values' | undefined): unknown {
  const settings = Object.entries(shape).filter(([name, value]) => value !== undefined && !NO_SETTINGS.has(name))
  const steps = countedPartsOf(shape, only).map(([step]) => step)
  return [only && shape.type === 'object' ? 'object' : Object.fromEntries(settings), steps.sort()]
}

function countedPartsOf(shape: Shape, only: 'values' | undefined): [string, Shape][] {
  return partsOf(shape).filter(([step, part]) => !(only && step === '.*' && isNever(part)))
}
