import { hostname } from 'node:os'
import { isDeepStrictEqual, types } from 'node:util'
import { inRun } from './conditions.js'
import type { CodeShape, ObjectShape } from './shape.js'
import { isObject, own, tagged, type Value } from './value.js'

/** Stands for a part of an output that does not follow from the input. It agrees with anything. */
const UNKNOWN: Value = { 'waybill:varies': true }

/** Enough that a choice between two values by `node:crypto` shows. */
const RUNS = 12
const MAX_PARTS = 500
const YEAR_MS = 366 * 86_400_000
const ISO_TIME = /\d{4}-\d\d-\d\d(T[\d:.]+)?/g
const LIKE_AN_ID = /(?=[A-Za-z]*\d)[A-Za-z\d]{8,}|(?=[\w-]*[a-z][A-Z])[\w-]{21,}/g

/** One input, and what two versions make of it. */
export interface Change {
  readonly value?: Value
  readonly ofWriter: Value
  readonly ofReader: Value
}

/** What the code gives, as JSON, without the parts that come from the clock, chance or the machine. */
export function steadyOutput(produce: () => unknown, input: Value = null): Value {
  try {
    const outputs = Array.from({ length: RUNS }, (_, run) => inRun(run, () => jsonOf(produce(), { parts: 0 })))
    return withoutLocal(outputs.reduce(shared), JSON.stringify(input).toLowerCase())
  } catch {
    return UNKNOWN
  }
}

/** The first value of which the two have made different things. */
export function changedOutput(writer: CodeShape, reader: CodeShape): Change | undefined {
  for (const [value, ofWriter] of writer.gives ?? []) {
    const [, ofReader = UNKNOWN] = reader.gives?.find(([each]) => isDeepStrictEqual(each, value)) ?? []
    if (differ(ofWriter, ofReader, true)) return { value, ofWriter, ofReader }
  }
  return undefined
}

/** Set if both have a value for a field that a message lacks, and not the same. */
export function changedDefault(writer: ObjectShape, reader: ObjectShape, name: string): Change | undefined {
  const [ofWriter = UNKNOWN, ofReader = UNKNOWN] = [writer, reader].map(({ defaults = {} }) => own(defaults, name))
  return differ(ofWriter, ofReader, false) ? { ofWriter, ofReader } : undefined
}

/** Set if both have a value in place of those that they would refuse, and not the same. */
export function changedFallback(writer: CodeShape, reader: CodeShape): Change | undefined {
  const [ofWriter = UNKNOWN, ofReader = UNKNOWN] = [writer.fallback, reader.fallback]
  return differ(ofWriter, ofReader, false) ? { ofWriter, ofReader } : undefined
}

/** Without `byKeys`, an object may gain or lose keys, as a default does with the fields of its schema. */
function differ(a: Value, b: Value, byKeys: boolean): boolean {
  if (isDeepStrictEqual(a, UNKNOWN) || isDeepStrictEqual(b, UNKNOWN)) return false
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length !== b.length || a.some((item, at) => differ(item, b[at] as Value, byKeys))
  }
  if (!isObject(a) || !isObject(b)) return a !== b
  return Object.keys({ ...a, ...b }).some((key) => {
    const [ofA, ofB] = [own(a, key), own(b, key)]
    return ofA === undefined || ofB === undefined ? byKeys : differ(ofA, ofB, byKeys)
  })
}

function shared(a: Value, b: Value): Value {
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.map((item, at) => shared(item, b[at] as Value))
  }
  if (!isObject(a) || !isObject(b)) return a === b ? a : UNKNOWN
  if (!isDeepStrictEqual(Object.keys(a), Object.keys(b))) return UNKNOWN
  return Object.fromEntries(Object.entries(a).map(([key, each]) => [key, shared(each, b[key] as Value)]))
}

/** Throws for an output that is too large or holds itself. */
function jsonOf(output: unknown, count: { parts: number }): Value {
  if (++count.parts > MAX_PARTS) throw new RangeError('The output is too large to record')
  if (output === null || typeof output === 'string' || typeof output === 'boolean') return output
  // JSON has no -0.
  if (typeof output === 'number') return Number.isFinite(output) ? output + 0 : { 'waybill:number': String(output) }
  if (typeof output === 'bigint') return tagged('bigint', String(output))
  if (typeof output !== 'object') return { 'waybill:type': typeof output }
  if (types.isDate(output)) return tagged('date', Number.isNaN(output.getTime()) ? 'invalid' : output.toISOString())
  if (types.isUint8Array(output)) return tagged('bytes', Buffer.from(output).toString('base64'))
  const { toJSON } = output as { toJSON?: unknown }
  if (typeof toJSON === 'function') return jsonOf(toJSON.call(output), count)
  if (Symbol.iterator in output) return Array.from(output as Iterable<unknown>, (item) => jsonOf(item, count))
  const entries = Object.entries(output).filter(([key, each]) => each !== undefined && key !== '__proto__')
  return Object.fromEntries(entries.map(([key, each]) => [key, jsonOf(each, count)]))
}

function withoutLocal(output: Value, input: string): Value {
  if (typeof output === 'string' || typeof output === 'number') {
    return !input.includes(String(output).toLowerCase()) && isLocal(output, input) ? UNKNOWN : output
  }
  if (Array.isArray(output)) return output.map((item) => withoutLocal(item, input))
  if (!isObject(output)) return output
  return Object.fromEntries(Object.entries(output).map(([key, each]) => [key, withoutLocal(each, input)]))
}

/**
 * A value that was worked out while the application loaded, as in `.default(randomUUID())`, is the same in all runs of
 * one process. Only its looks tell it from a constant.
 */
function isLocal(value: string | number, input: string): boolean {
  const isRecent = (time: number): boolean => Math.abs(time - Date.now()) < YEAR_MS
  if (typeof value === 'number') {
    const isOfProcess = value === process.pid || value === new Date().getFullYear()
    return isRecent(value) || isRecent(value * 1000) || isOfProcess || /\.\d{12}/.test(String(value))
  }
  const ids = value.replace(ISO_TIME, '').match(LIKE_AN_ID) ?? []
  const ofMachine = [hostname(), ...Object.values(process.env)]
  return (
    (value.match(ISO_TIME) ?? []).some((time) => isRecent(Date.parse(time.slice(0, 10)))) ||
    ids.some((id) => !input.includes(id.toLowerCase())) ||
    ofMachine.some((text = '') => (text.length < 8 ? text.length > 1 && value === text : value.includes(text)))
  )
}
