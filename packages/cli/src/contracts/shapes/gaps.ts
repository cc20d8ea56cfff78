import { isDeepStrictEqual } from 'node:util'
import { accepts } from './accepts.js'
import { unmetByArray, unmetByNumber, unmetByString } from './bounds.js'
import { examplesOf } from './examples.js'
import { disputed, isSame } from './same.js'
import type { Sampler } from './sampler.js'
import {
  ANY,
  branchesOf,
  COERCION,
  doesOnly,
  FALLBACK,
  isAlwaysSent,
  isNever,
  isRequired,
  itemAt,
  maxItemsOf,
  NEVER,
  stepTo,
  STRING,
  type ArrayShape,
  type CodeShape,
  type ObjectShape,
  type Shape,
} from './shape.js'
import { own, tagged, type Value } from './value.js'

/** A place where a reader is not proved to accept all that a writer sends. */
export interface Gap {
  /** What follows `payload`, such as `.items[].cents`. */
  readonly path: string
  readonly problem: string
  /** Set if the writer leaves out a field there. */
  readonly absent?: boolean
  /** Whole values of the writer that the reader may refuse at this place. */
  readonly suspects: (sampler: Sampler) => Value[]
}

/** The values that Protobuf gives a field which a message lacks. */
const ZEROS: readonly (readonly [Shape, Value])[] = [
  [STRING, ''],
  [{ type: 'number' }, 0],
  [{ type: 'bigint' }, tagged('bigint', '0')],
  [{ type: 'array', items: ANY }, []],
]
const MAX_SUSPECTS = 24

/**
 * Tries to prove that the reader accepts every message of the writer, and gives the places where that fails. With
 * `fillsIn`, a codec may give the reader a value for a field that the writer does not have.
 */
export function gapsBetween(writer: Shape, reader: Shape, fillsIn = false): Gap[] {
  return new Prover(fillsIn).gaps(writer, reader)
}

class Prover {
  /** Pairs that are proved or under way. A recursive pair holds if it holds on the assumption that it does. */
  private readonly assumed: [Shape, Shape][] = []
  private readonly refuted = new Map<Shape, Map<Shape, Gap[]>>()

  constructor(private readonly fillsIn: boolean) {}

  gaps(writer: Shape, reader: Shape): Gap[] {
    const known = this.refuted.get(writer)?.get(reader)
    if (known !== undefined) return known
    if (reader.type === 'any' || isSame(writer, reader)) return []
    if (this.assumed.some(([a, b]) => a === writer && b === reader)) return []
    const before = this.assumed.push([writer, reader]) - 1
    const gaps = withoutRepeats(this.compare(writer, reader))
    if (gaps.length === 0) return gaps
    // What was proved since may rest on this pair.
    this.assumed.length = before
    this.refuted.set(writer, (this.refuted.get(writer) ?? new Map<Shape, Gap[]>()).set(reader, gaps))
    return gaps
  }

  private compare(writer: Shape, reader: Shape): Gap[] {
    if (writer.type === 'union') return branchesOf(writer).flatMap((branch) => this.gaps(branch, reader))
    if (writer.type === 'enum') {
      const values = writer.values.filter((value) => accepts(reader, value) !== true)
      const verb = values.some((value) => accepts(reader, value) === false) ? 'does not take' : 'may not take'
      return values.length === 0 ? [] : [here(`the reader ${verb} ${listed(values)}`, () => values)]
    }
    if (reader.type === 'union') return this.againstUnion(writer, reader)
    if (reader.type === 'code') return this.againstCode(writer, reader)
    if (writer.type === 'code') return this.ofInput(writer, reader)
    if (writer.type === 'object' && reader.type === 'object') return this.ofObjects(writer, reader)
    if (writer.type === 'array' && reader.type === 'array') return this.ofArrays(writer, reader)
    if (writer.type === 'string' && reader.type === 'string')
      return wanting(unmetByString(writer, reader), writer, reader)
    if (writer.type === 'number' && reader.type === 'number')
      return wanting(unmetByNumber(writer, reader), writer, reader)
    return [mismatch(writer, reader)]
  }

  private againstUnion(writer: Shape, reader: Shape): Gap[] {
    const branches = branchesOf(reader)
    const akin = branches.filter((branch) => !differInSort(writer, branch))
    const results = akin.map((branch) => this.gaps(writer, branch))
    if (results.some((gaps) => gaps.length === 0)) return []
    if (writer.type === 'code' && !akin.some(({ type }) => type === 'code')) return this.ofInput(writer, reader)
    return results.sort((a, b) => a.length - b.length)[0] ?? [mismatch(writer, reader)]
  }

  private againstCode(writer: Shape, reader: CodeShape): Gap[] {
    if (doesOnly(reader, FALLBACK)) return []
    if (doesOnly(reader, COERCION) && reader.next && this.gaps(writer, reader.next).length === 0) return []
    const gaps = writer.type === 'code' ? this.ofInput(writer, reader.input) : this.gaps(writer, reader.input)
    if (gaps.length > 0 || (writer.type === 'code' && this.isSameCode(writer, reader))) return gaps
    const suspects = (): Value[] => likeliestFirst([...(reader.refuses ?? []), ...examplesOf(writer, reader)], reader)
    return [here(`the reader runs code there (${reader.does.join(', ')}) that may refuse the writer's value`, suspects)]
  }

  /** A string or a number reaches the code as it is, so other bounds around the code do not change its answer. */
  private isSameCode(writer: CodeShape, reader: CodeShape): boolean {
    const fits = (a: Shape = ANY, b: Shape = ANY): boolean =>
      isSame(a, b) || (isScalar(a) && isScalar(b) && this.gaps(a, b).length === 0)
    if (!isDeepStrictEqual(writer.does, reader.does) || disputed(writer, reader).length > 0) return false
    return fits(writer.input, reader.input) && fits(writer.next, reader.next)
  }

  private ofInput(writer: CodeShape, reader: Shape): Gap[] {
    const known = (writer.accepts ?? []).filter((value) => accepts(reader, value) !== true)
    return this.gaps(writer.input, reader).map((gap) => ({
      ...gap,
      suspects: (sampler) => [...known, ...gap.suspects(sampler)],
    }))
  }

  private ofObjects(writer: ObjectShape, reader: ObjectShape): Gap[] {
    const withKey = (sampler: Sampler, key: string | undefined, values: Value[]): Value[] => {
      const rest = sampler.object(writer)
      return rest === undefined || key === undefined ? [] : values.map((value) => ({ ...rest, [key]: value }))
    }
    const gaps = Object.keys({ ...writer.fields, ...reader.fields }).flatMap((name) => [
      ...this.ofAbsence(writer, reader, name),
      ...inside(stepTo(name), this.gaps(sentAt(writer, name), takenAt(reader, name)), (sampler, values) =>
        withKey(sampler, name, values),
      ),
    ])
    const { others } = writer
    if (others === undefined || isNever(others) || reader.others === undefined) return gaps
    return [
      ...gaps,
      ...inside('.*', this.gaps(others, reader.others), (sampler, values) =>
        withKey(sampler, sampler.otherKey(writer), values),
      ),
      ...inside('.(key)', this.gaps(writer.keys ?? STRING, reader.keys ?? STRING), (sampler, keys) => {
        const value = sampler.sample(others)
        return keys.flatMap((key) =>
          typeof key === 'string' && value !== undefined ? withKey(sampler, key, [value]) : [],
        )
      }),
    ]
  }

  private ofAbsence(writer: ObjectShape, reader: ObjectShape, name: string): Gap[] {
    const suspects = (sampler: Sampler): Value[] => {
      const whole = sampler.object(writer)
      return whole ? [Object.fromEntries(Object.entries(whole).filter(([key]) => key !== name))] : []
    }
    const gap = (problem: string): Gap[] => [{ path: stepTo(name), problem, absent: true, suspects }]
    const isKnown = Object.hasOwn(writer.fields, name)
    if (isRequired(reader, name) && !isAlwaysSent(writer, name)) {
      return gap(`the reader requires it, and the writer ${isKnown ? 'may leave it out' : 'does not send it'}`)
    }
    const field = own(reader.fields, name)
    if (!this.fillsIn || isKnown || field === undefined) return []
    const zeros = ZEROS.flatMap(([sort, zero]) => (differInSort(sort, field) || accepts(field, zero) ? [] : [zero]))
    return zeros.length === 0 ? [] : gap(`the reader may refuse ${listed(zeros)}, if the codec fills that in`)
  }

  private ofArrays(writer: ArrayShape, reader: ArrayShape): Gap[] {
    const least = writer.minItems ?? 0
    const lengths = [least, Math.max(least, maxItemsOf(reader) + 1)]
    const gaps = unmetByArray(writer, reader).map((wanted) =>
      here(`the reader wants ${wanted}`, (sampler) =>
        lengths.flatMap((length) => listWith(sampler.array(writer, length))),
      ),
    )
    const places = Math.max(writer.prefix?.length ?? 0, reader.prefix?.length ?? 0)
    for (let index = 0; index <= places && index < Math.min(maxItemsOf(writer), maxItemsOf(reader)); index++) {
      const ofItem = this.gaps(itemAt(writer, index), itemAt(reader, index))
      gaps.push(
        ...inside(index < places ? `[${index}]` : '[]', ofItem, (sampler, values) => {
          const rest = sampler.array(writer, Math.max(least, index + 1))
          return rest === undefined ? [] : values.map((value) => rest.with(index, value))
        }),
      )
    }
    return gaps
  }
}

function sentAt({ fields, others = NEVER, keys = STRING }: ObjectShape, name: string): Shape {
  return own(fields, name) ?? (accepts(keys, name) === false ? NEVER : others)
}

function takenAt({ fields, others = ANY, keys = STRING }: ObjectShape, name: string): Shape {
  return own(fields, name) ?? (accepts(keys, name) ? others : NEVER)
}

function here(problem: string, suspects: Gap['suspects']): Gap {
  return { path: '', problem, suspects }
}

/** The gaps of a part, as gaps of the whole. `place` puts each of the part's values into a value of the whole. */
function inside(step: string, gaps: Gap[], place: (sampler: Sampler, values: Value[]) => Value[]): Gap[] {
  return gaps.map((gap) => ({
    ...gap,
    path: step + gap.path,
    suspects: (sampler) => place(sampler, gap.suspects(sampler)),
  }))
}

function wanting(unmet: string[], writer: Shape, reader: Shape): Gap[] {
  if (unmet.length === 0) return []
  return [here(`the reader wants ${unmet.join(' and ')}`, () => likeliestFirst(examplesOf(writer, reader), reader))]
}

function mismatch(writer: Shape, reader: Shape): Gap {
  const problem = isNever(reader)
    ? 'the reader refuses this key, which it does not know'
    : `the reader does not take ${titleOf(writer)}${takes(reader)}`
  return here(problem, () => likeliestFirst(examplesOf(writer, reader), reader))
}

function likeliestFirst(values: Value[], reader: Shape): Value[] {
  const answered = (answer: false | undefined): Value[] => values.filter((value) => accepts(reader, value) === answer)
  return [...answered(false), ...answered(undefined)].slice(0, MAX_SUSPECTS)
}

/** Whether no comparison could succeed, since the types differ, or the tags of two objects. */
function differInSort(writer: Shape, reader: Shape): boolean {
  if (reader.type === 'union') return branchesOf(reader).every((branch) => differInSort(writer, branch))
  if (reader.type === 'code') return differInSort(writer, reader.input)
  if (reader.type === 'any' || writer.type === 'union') return false
  if (writer.type === 'code') return differInSort(writer.input, reader)
  if (writer.type !== 'object' || reader.type !== 'object') return writer.type !== reader.type
  return Object.entries(writer.fields).some(([name, field]) => {
    const other = own(reader.fields, name)
    if (field.type !== 'enum' || field.values.length !== 1 || other?.type !== 'enum') return false
    return accepts(other, field.values[0] as Value) === false
  })
}

function isScalar({ type }: Shape): boolean {
  return type === 'string' || type === 'number' || type === 'enum'
}

/** Several branches of a writer can fail alike. */
function withoutRepeats(gaps: Gap[]): Gap[] {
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

function listed(values: readonly Value[]): string {
  const shown = values.slice(0, 5).map((value) => JSON.stringify(value))
  return shown.join(' or ') + (values.length > shown.length ? ` or ${values.length - shown.length} more` : '')
}

function listWith(value: Value | undefined): Value[] {
  return value === undefined ? [] : [value]
}
