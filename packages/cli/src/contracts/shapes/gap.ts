import { accepts } from './accepts.js'
import { examplesOf } from './examples.js'
import { changedOutput } from './output.js'
import type { Sampler } from './sampler.js'
import { branchesOf, isNever, type CodeShape, type Shape } from './shape.js'
import type { Value } from './value.js'

/** A place where a reader is not proved to accept all that a writer sends, and to read it as the writer does. */
export interface Gap {
  /** What follows `payload`, such as `.items[].cents`. */
  readonly path: string
  readonly problem: string
  /** Set if the writer leaves out a field there. */
  readonly absent?: boolean
  /** Set if the types agree there, and only a bound or a pattern does not. */
  readonly bound?: boolean
  /** Set if the reader accepts the value there, and makes another of it. `unsure`: it may. */
  readonly alters?: 'sure' | 'unsure'
  /** Set if all that is in doubt is a transform that the writer lacks, and that has refused no value. */
  readonly newTransform?: boolean
  /** Whole values of the writer that the reader may refuse at this place. */
  readonly suspects: (sampler: Sampler) => Value[]
}

const MAX_SUSPECTS = 24

export function here(problem: string, suspects: Gap['suspects']): Gap {
  return { path: '', problem, suspects }
}

/** The gaps of a part, as gaps of the whole. `place` puts each of the part's values into a value of the whole. */
export function inside(step: string, gaps: Gap[], place: (sampler: Sampler, values: Value[]) => Value[]): Gap[] {
  return gaps.map((gap) => ({
    ...gap,
    path: step + gap.path,
    suspects: (sampler) => place(sampler, gap.suspects(sampler)),
  }))
}

export function ofOutputs(writer: CodeShape, reader: CodeShape): Gap[] {
  const change = changedOutput(writer, reader)
  if (change === undefined) return []
  const { value, ofWriter, ofReader } = change
  const problem = `the writer reads ${shown(value)} as ${shown(ofWriter)}, and the reader as ${shown(ofReader)}`
  return [{ ...here(problem, () => listWith(value)), alters: 'sure' }]
}

export function wanting(unmet: string[], writer: Shape, reader: Shape): Gap[] {
  if (unmet.length === 0) return []
  const suspects = (): Value[] => likeliestFirst(examplesOf(writer, reader), reader)
  return [{ ...here(`the reader wants ${unmet.join(' and ')}`, suspects), bound: true }]
}

export function mismatch(writer: Shape, reader: Shape): Gap {
  const problem = isNever(reader)
    ? 'the reader refuses this key, which it does not know'
    : `the reader does not take ${titleOf(writer)}${takes(reader)}`
  return here(problem, () => likeliestFirst(examplesOf(writer, reader), reader))
}

export function likeliestFirst(values: Value[], reader: Shape): Value[] {
  const answered = (answer: false | undefined): Value[] => values.filter((value) => accepts(reader, value) === answer)
  return [...answered(false), ...answered(undefined)].slice(0, MAX_SUSPECTS)
}

/** Several branches of a writer can fail alike. */
export function withoutRepeats(gaps: Gap[]): Gap[] {
  const byText = new Map<string, Gap>()
  for (const gap of gaps) {
    const text = `${gap.path} ${gap.problem}`
    const first = byText.get(text)
    const suspects: Gap['suspects'] = (sampler) =>
      [...(first?.suspects(sampler) ?? []), ...gap.suspects(sampler)].slice(0, 2 * MAX_SUSPECTS)
    byText.set(text, first === undefined ? gap : { ...gap, suspects })
  }
  return [...byText.values()]
}

function titleOf(shape: Shape): string {
  if (shape.type === 'enum') return listed(shape.values)
  if (shape.type === 'code') return titleOf(shape.input)
  if (shape.type === 'object') {
    const tag = Object.entries(shape.fields).find(([, field]) => field.type === 'enum' && field.values.length === 1)
    return tag === undefined ? 'an object' : `an object whose ${tag[0]} is ${titleOf(tag[1])}`
  }
  return shape.type === 'any' ? 'every value' : shape.type === 'array' ? 'an array' : `a ${shape.type}`
}

function takes(reader: Shape): string {
  const titles = [...new Set(branchesOf(reader).map(titleOf))]
  return titles.length > 3 || titles.length === 0 ? '' : `, only ${titles.join(' or ')}`
}

export function listed(values: readonly Value[]): string {
  const first = values.slice(0, 5).map(shown)
  return first.join(' or ') + (values.length > first.length ? ` or ${values.length - first.length} more` : '')
}

export function shown(value: Value | undefined): string {
  const text = JSON.stringify(value)
  return text.length > 120 ? `${text.slice(0, 120)}...` : text
}

export function listWith(value: Value | undefined): Value[] {
  return value === undefined ? [] : [value]
}
