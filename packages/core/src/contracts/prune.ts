import { isDeepStrictEqual } from 'node:util'
import type { Contract } from './contract.js'
import { copyForCodec } from './copy.js'
import { CODEC_FORM, JSON_FORM, type Form } from './forms.js'
import { trackReads, type Reads } from './reads.js'
import { validate } from './validate.js'
import { equalsJson, forEachValue, isPlain } from './values.js'

/** Bounds the bisection, in which each step runs the schema once more. */
const MAX_STEPS = 64

const INVALID = Symbol('invalid')

/** A value that no payload holds, and that a declared key refuses. */
const PROBE = NaN

/** Keys of a payload, each named by its path with `*` for an index, so that the items of a list are treated alike. */
type KeyPaths = Pick<ReadonlySet<string>, 'has'>

/**
 * What to send for a payload that its schema changes into `output`. It holds nothing that the schema drops, and it
 * holds the defaults that the schema generated, so that each receiver's run of the schema gives the same output.
 */
export async function prune(contract: Contract, payload: unknown, output: unknown): Promise<unknown> {
  const outputOf = async (json: unknown): Promise<unknown> => {
    const checked = await validate(contract, json)
    return checked.valid ? checked.value : INVALID
  }
  const form = contract.codec === undefined ? JSON_FORM : CODEC_FORM
  const whole = form.of(output)
  const isSendable = whole !== undefined && equalsJson(output, whole) && form.mayReplace(payload, whole)
  if (isSendable && equalsJson(await outputOf(copyForCodec(whole)), whole)) return whole

  // The schema transforms, so the receiver needs the input.
  const reads = await trackReads(contract, payload)
  const edit = (fill: KeyPaths, drop: KeyPaths, probe?: number): Edited =>
    edited(payload, output, reads, form, { fill, drop, probe })
  const none = new Set<string>()
  const { fillable, droppable } = edit(none, none)

  const filled = await acceptedOf([...fillable], async (fill) => {
    const { json, filledPaths } = edit(fill, none)
    const result = await outputOf(json)
    if (result === INVALID || !filledPaths.every((path) => isDeepStrictEqual(at(result, path), at(output, path)))) {
      return false
    }
    return isDeepStrictEqual(result, output) || agrees(result, output, await outputOf(copyForCodec(payload)))
  })
  // An equal output without a key does not prove the key unused, since its value may equal the default. So each key is
  // also replaced by `PROBE`.
  const dropped = await acceptedOf(
    isComparable(output) ? [...droppable] : [],
    async (drop) =>
      isDeepStrictEqual(await outputOf(edit(filled, drop, PROBE).json), output) &&
      isDeepStrictEqual(await outputOf(edit(filled, drop).json), output),
  )
  return edit(filled, dropped).json
}

interface Edits {
  /** The keys that get the output's value. */
  readonly fill: KeyPaths
  /** The keys that are left out, or get the `probe` if there is one. */
  readonly drop: KeyPaths
  readonly probe: number | undefined
}

interface Edited {
  readonly json: unknown
  readonly filledPaths: string[][]
  /** The keys for which the output has a value of its own: a default, or one that replaces the input's, such as a mask. */
  readonly fillable: Set<string>
  /** The keys that the schema read, and that its output lacks. A transform may have used them. */
  readonly droppable: Set<string>
}

/** A copy of the payload with the edits, and without the keys that the schema never read. */
function edited(payload: unknown, output: unknown, reads: Reads, form: Form, { fill, drop, probe }: Edits): Edited {
  const found = { filledPaths: [] as string[][], fillable: new Set<string>(), droppable: new Set<string>() }

  function filling(path: string[], keyPath: string): boolean {
    found.fillable.add(keyPath)
    if (fill.has(keyPath)) found.filledPaths.push(path)
    return fill.has(keyPath)
  }

  function visit(input: unknown, path: string[], keyPath: string): unknown {
    if (!isPlain(input)) {
      const made = at(output, path)
      const isReplaced = made !== input && made !== undefined && Object(made) !== made && made === form.of(made)
      return isReplaced && form.mayReplace(input, made) && filling(path, keyPath) ? made : input
    }
    if (Array.isArray(input)) return input.map((item, index) => visit(item, [...path, String(index)], `${keyPath}*`))
    const read = reads.get(input)
    const entries: [string, unknown][] = []
    for (const [key, child] of Object.entries(input)) {
      const here = keyPath + JSON.stringify(key)
      if (read?.has(key) === false) continue
      if (at(output, [...path, key]) === undefined) found.droppable.add(here)
      if (!drop.has(here)) entries.push([key, visit(child, [...path, key], here)])
      else if (probe !== undefined) entries.push([key, probe])
    }
    for (const key of read ?? []) {
      const value = key in input ? undefined : form.of(at(output, [...path, key]))
      if (value !== undefined && filling([...path, key], keyPath + JSON.stringify(key))) entries.push([key, value])
    }
    return Object.fromEntries(entries)
  }

  return { json: visit(payload, [], ''), ...found }
}

/** As many of the candidates as `accepts` takes together, found by bisection. */
async function acceptedOf(candidates: string[], accepts: (some: KeyPaths) => Promise<boolean>): Promise<KeyPaths> {
  let accepted = new Set<string>()
  const pending = candidates.length === 0 ? [] : [candidates]
  for (let steps = 0, next = pending.shift(); next && steps < MAX_STEPS; steps++, next = pending.shift()) {
    const more = new Set([...accepted, ...next])
    if (await accepts(more)) accepted = more
    else if (next.length > 1) pending.push(next.slice(0, next.length >> 1), next.slice(next.length >> 1))
  }
  return accepted
}

/** Whether `result` differs from `output` only where another run on the unedited payload, `again`, differs too. */
function agrees(result: unknown, output: unknown, again: unknown): boolean {
  if (!isPlain(result) || !isPlain(output) || !isPlain(again)) {
    return isDeepStrictEqual(result, output) || !isDeepStrictEqual(again, output)
  }
  return Object.keys({ ...result, ...output }).every((key) => agrees(result[key], output[key], again[key]))
}

/** A class instance or a function can hide its state, and then two that look equal need not be. */
function isComparable(output: unknown): boolean {
  let comparable = true
  forEachValue(output, (value) => {
    if (Object(value) !== value || isPlain(value) || ArrayBuffer.isView(value)) return
    comparable &&= value instanceof Date || value instanceof Map || value instanceof Set
  })
  return comparable
}

function at(root: unknown, path: readonly string[]): unknown {
  return path.reduce<unknown>(
    (value, key) => (value instanceof Map ? value.get(key) : (Object(value) as Record<string, unknown>)[key]),
    root,
  )
}
