import { accepts, type Answer } from './accepts.js'
import { examplesOf } from './examples.js'
import { FORMAT_EXAMPLES } from './formats.js'
import { doesOnly, FALLBACK, type CodeShape } from './shape.js'
import { distinct, revive, type Value } from './value.js'

const MAX_PROBES = 28
const MAX_TEXT_LENGTH = 300
const MAX_PROBE_LENGTH = 4000

/** Records how the code answers some values, by which a later change of it can show. It stops at an unknown answer. */
export function probe(shape: CodeShape, ask: (value: unknown) => Answer): void {
  if (doesOnly(shape, FALLBACK)) return
  const fits = (value: Value): boolean =>
    JSON.stringify(value).length <= (typeof value === 'string' ? MAX_TEXT_LENGTH : MAX_PROBE_LENGTH) &&
    accepts(shape.input, value) !== false
  const answers = new Map<Value, boolean>()
  const record = (values: Value[], wanted: (answer: boolean) => boolean): boolean =>
    values.filter(fits).every((value) => {
      const answer = ask(revive(value))
      if (answer !== undefined && wanted(answer)) answers.set(value, answer)
      return answer !== undefined
    })
  if (!record(examplesOf(shape.input, shape.next).slice(0, MAX_PROBES), () => true)) return
  // Code that refuses most strings may want a format.
  const refusesMost = [...answers.values()].filter(Boolean).length * 2 < answers.size
  if (refusesMost && !record(Object.values(FORMAT_EXAMPLES), (answer) => answer)) return
  const answered = (answer: boolean): Value[] | undefined => {
    const values = distinct([...answers].flatMap(([value, each]) => (each === answer ? [value] : [])))
    return values.length === 0 ? undefined : values
  }
  shape.accepts = answered(true)
  shape.refuses = answered(false)
}
