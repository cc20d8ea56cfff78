import { accepts } from './accepts.js'
import { inRun } from './conditions.js'
import { examplesOf } from './examples.js'
import { FORMAT_EXAMPLES, MORE_EXAMPLES, OF_NO_FORMAT } from './formats.js'
import { steadyOutput } from './output.js'
import { doesOnly, FALLBACK, type CodeShape } from './shape.js'
import { distinct, revive, type Value } from './value.js'

const MAX_PROBES = 28
const MAX_TEXT_LENGTH = 300
const MAX_PROBE_LENGTH = 4000

export type Outcome = { readonly output: unknown } | 'refused' | 'asynchronous'

/**
 * Records how the code answers some values, by which a later change of it can show. It stops at an unknown answer.
 * With `transforms`, it also records what the code makes of them.
 */
export function probe(shape: CodeShape, run: (value: unknown) => Outcome, transforms: boolean): void {
  const outputOf = (value: Value): Value => steadyOutput(() => outputIn(run(revive(value))), value)
  if (doesOnly(shape, FALLBACK)) {
    const refused = [null, OF_NO_FORMAT, 0.5].find((value) => shape.next && accepts(shape.next, value) === false)
    if (refused !== undefined) shape.fallback = outputOf(refused)
    return
  }
  const fits = (value: Value): boolean =>
    JSON.stringify(value).length <= (typeof value === 'string' ? MAX_TEXT_LENGTH : MAX_PROBE_LENGTH) &&
    accepts(shape.input, value) !== false
  const answers = new Map<Value, boolean>()
  const record = (values: Value[], wanted: (answer: boolean) => boolean): boolean =>
    values.filter(fits).every((value) => {
      const outcome = inRun(0, () => run(revive(value)))
      if (outcome === 'asynchronous') return false
      if (wanted(outcome !== 'refused')) answers.set(value, outcome !== 'refused')
      return true
    })
  if (!record(examplesOf(shape.input, shape.next).slice(0, MAX_PROBES), () => true)) return
  // Code that refuses most strings may want a format.
  const refusesMost = [...answers.values()].filter(Boolean).length * 2 < answers.size
  if (refusesMost && !record([...Object.values(FORMAT_EXAMPLES), ...MORE_EXAMPLES], (answer) => answer)) return
  const answered = (answer: boolean): Value[] | undefined => {
    const values = distinct([...answers].flatMap(([value, each]) => (each === answer ? [value] : [])))
    return values.length === 0 ? undefined : values
  }
  shape.accepts = answered(true)
  shape.refuses = answered(false)
  if (transforms) shape.gives = shape.accepts?.map((value) => [value, outputOf(value)])
}

/** Throws if there is none. */
export function outputIn(outcome: Outcome): unknown {
  if (typeof outcome === 'string') throw new Error(`There is no output: ${outcome}`)
  return outcome.output
}
