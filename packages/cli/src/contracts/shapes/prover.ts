import { isDeepStrictEqual } from 'node:util'
import { accepts } from './accepts.js'
import { unmetByArray, unmetByNumber, unmetByString } from './bounds.js'
import { examplesOf } from './examples.js'
import {
  here,
  inside,
  likeliestFirst,
  listed,
  listWith,
  mismatch,
  ofOutputs,
  shown,
  wanting,
  withoutRepeats,
  type Gap,
} from './gap.js'
import { changedDefault, changedFallback } from './output.js'
import { disputed, isSame } from './same.js'
import { Sampler } from './sampler.js'
import {
  ANY,
  branchesOf,
  code,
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
  TRANSFORM,
  type ArrayShape,
  type CodeShape,
  type ObjectShape,
  type Shape,
} from './shape.js'
import { own, tagged, type Value } from './value.js'

/** The values that Protobuf gives a field which a message lacks. */
const ZEROS: readonly (readonly [Shape, Value])[] = [
  [STRING, ''],
  [{ type: 'number' }, 0],
  [{ type: 'bigint' }, tagged('bigint', '0')],
  [{ type: 'array', items: ANY }, []],
]

interface Options {
  /** Whether a codec may give the reader a value for a field that the writer does not have. */
  readonly fillsIn: boolean
  readonly isReaderNew: boolean
}

/** Tries to prove that the reader reads every message as the writer means it, and gives the places where that fails. */
export function gapsBetween(writer: Shape, reader: Shape, options: Options): Gap[] {
  return new Prover(options).gaps(writer, reader)
}

class Prover {
  /** Pairs that are proved or under way. A recursive pair holds if it holds on the assumption that it does. */
  private readonly assumed: [Shape, Shape][] = []
  private readonly refuted = new Map<Shape, Map<Shape, Gap[]>>()

  constructor(private readonly options: Options) {}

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
    if (writer.type === 'enum') return this.ofValues(writer.values, reader)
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

  private ofValues(values: readonly Value[], reader: Shape): Gap[] {
    const doubtful = values.filter((value) => accepts(reader, value) !== true)
    const verb = doubtful.some((value) => accepts(reader, value) === false) ? 'does not take' : 'may not take'
    if (doubtful.length > 0) return [here(`the reader ${verb} ${listed(doubtful)}`, () => doubtful)]
    const branches = branchesOf(reader)
    const byCode = values.filter((value) => !branches.some((each) => each.type !== 'code' && accepts(each, value)))
    const fallback = branches.find(isFallback)
    if (fallback) return this.againstFallback({ type: 'enum', values: byCode }, fallback)
    const unchanged: CodeShape = { ...code([], ANY), gives: byCode.map((value) => [value, value]) }
    return branches
      .flatMap((branch) => (branch.type === 'code' ? ofOutputs(unchanged, branch) : []))
      .map((gap) => ({ ...gap, newTransform: true }))
  }

  private againstUnion(writer: Shape, reader: Shape): Gap[] {
    const branches = branchesOf(reader)
    const akin = branches.filter((branch) => !differInSort(writer, branch))
    const results = akin.map((branch) => this.gaps(writer, branch))
    if (results.some((gaps) => gaps.length === 0)) return []
    if (writer.type === 'code' && !akin.some(({ type }) => type === 'code')) return this.ofInput(writer, reader)
    // A branch that takes the value, even if its code is in doubt, is the one that the reader uses.
    const refusals = (gaps: Gap[]): number => gaps.filter((gap) => !gap.alters && !gap.newTransform).length
    return results.sort((a, b) => refusals(a) - refusals(b) || a.length - b.length)[0] ?? [mismatch(writer, reader)]
  }

  private againstCode(writer: Shape, reader: CodeShape): Gap[] {
    if (doesOnly(reader, FALLBACK)) return this.againstFallback(writer, reader)
    if (doesOnly(reader, COERCION) && reader.next && this.gaps(writer, reader.next).length === 0) return []
    const gaps = writer.type === 'code' ? this.ofInput(writer, reader.input) : this.gaps(writer, reader.input)
    if (gaps.some((gap) => !gap.alters && !gap.newTransform)) return gaps
    if (writer.type === 'code' && this.isSameCode(writer, reader)) return [...gaps, ...ofOutputs(writer, reader)]
    const suspects = (): Value[] => likeliestFirst([...(reader.refuses ?? []), ...examplesOf(writer, reader)], reader)
    const problem = `the reader runs code there (${reader.does.join(', ')}) that may refuse or change the writer's value`
    const isLenient = doesOnly(reader, TRANSFORM) && !reader.next && !reader.refuses && reader.accepts !== undefined
    const isNew = writer.type !== 'code' || !writer.does.includes(TRANSFORM)
    return [...gaps, { ...here(problem, suspects), newTransform: isLenient && isNew }]
  }

  /** A writer with a fallback sends what its own schema accepts, or its fallback value. */
  private againstFallback(writer: Shape, reader: CodeShape): Gap[] {
    const { isReaderNew } = this.options
    const ofWriter = [writer].find(isFallback)
    const [sent, taken] = [ofWriter?.next ?? writer, reader.next ?? ANY]
    // An enum has a fallback so that it can get more values later.
    const isEnum = (shape: Shape): boolean => branchesOf(shape).every(({ type }) => type === 'enum')
    const gaps = !isReaderNew && isEnum(sent) && isEnum(taken) ? [] : this.gaps(sent, taken)
    const replaced = gaps.map((gap): Gap => {
      if (gap.alters) return gap
      const suspects: Gap['suspects'] = (sampler) =>
        gap.suspects(sampler).filter((value) => accepts(sent, value) && accepts(taken, value) === false)
      const alters = suspects(new Sampler(0)).length > 0 ? 'sure' : 'unsure'
      return { path: gap.path, problem: `${gap.problem}, and then uses its fallback`, alters, suspects }
    })
    const change = isReaderNew && ofWriter ? changedFallback(ofWriter, reader) : undefined
    if (change === undefined) return replaced
    const problem = `the fallback was ${shown(change.ofWriter)}, and is now ${shown(change.ofReader)}`
    return [...replaced, { ...here(problem, () => []), alters: 'sure' }]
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
    const change = changedDefault(writer, reader, name)
    // A new writer may always send the field. Messages from before the field, and of other producers, still lack it.
    if (change && (this.options.isReaderNew || !isAlwaysSent(writer, name))) {
      const [ofWriter, ofReader] = [shown(change.ofWriter), shown(change.ofReader)]
      const problem = `where a message lacks it, the writer's default is ${ofWriter} and the reader's is ${ofReader}`
      return [{ path: stepTo(name), problem, alters: 'sure', suspects }]
    }
    if (isRequired(reader, name) && !isAlwaysSent(writer, name)) {
      return gap(`the reader requires it, and the writer ${isKnown ? 'may leave it out' : 'does not send it'}`)
    }
    const field = own(reader.fields, name)
    if (!this.options.fillsIn || isKnown || field === undefined) return []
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

function isFallback(shape: Shape): shape is CodeShape {
  return shape.type === 'code' && doesOnly(shape, FALLBACK)
}

function isScalar({ type }: Shape): boolean {
  return type === 'string' || type === 'number' || type === 'enum'
}
