import { isDeepStrictEqual, types } from 'node:util'

/** A payload, or a part of one, as JSON. What only a codec can carry is an object with one of the keys of `TAGS`. */
export type Value = null | boolean | number | string | Value[] | { [key: string]: Value }

const TAGS = {
  'waybill:bigint': (text: string) => BigInt(text),
  'waybill:bytes': (text: string) => Buffer.from(text, 'base64'),
  'waybill:date': (text: string) => new Date(text),
}

type Tag = keyof typeof TAGS

export function tagged(type: 'bigint' | 'bytes' | 'date', text: string): Value {
  return { [`waybill:${type}`]: text }
}

export function tagOf(value: Value): Tag | undefined {
  const [key = ''] = isObject(value) ? Object.keys(value) : []
  return Object.hasOwn(TAGS, key) ? (key as Tag) : undefined
}

/** A fresh copy as a schema gets it, with real bigints, bytes and dates. */
export function revive(value: Value): unknown {
  return JSON.parse(JSON.stringify(value), (_, each: Value) => {
    const tag = tagOf(each)
    return tag === undefined ? each : TAGS[tag]((each as Record<Tag, string>)[tag])
  })
}

/** The reverse of `revive`, for a payload that is ready to send. */
export function valueOf(payload: unknown): Value {
  if (typeof payload === 'bigint') return tagged('bigint', String(payload))
  if (types.isDate(payload)) return tagged('date', payload.toISOString())
  if (types.isUint8Array(payload)) return tagged('bytes', Buffer.from(payload).toString('base64'))
  if (Array.isArray(payload)) return payload.map(valueOf)
  if (!isObject(payload)) return payload as Value
  const entries = Object.entries<unknown>(payload).filter(([, each]) => each !== undefined)
  return Object.fromEntries(entries.map(([key, each]) => [key, valueOf(each)]))
}

/** Whether a contract without a codec can carry it. */
export function isJson(value: Value): boolean {
  return typeof value !== 'object' || value === null || (!tagOf(value) && Object.values(value).every(isJson))
}

export function isObject(value: unknown): value is Record<string, Value> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function holds(values: readonly Value[], value: Value): boolean {
  return values.some((each) => each === value || (typeof each === 'object' && isDeepStrictEqual(each, value)))
}

export function distinct(values: readonly (Value | undefined)[]): Value[] {
  const known = values.filter((value) => value !== undefined)
  return [...new Map(known.map((value) => [JSON.stringify(value), value])).values()]
}

/** A user's key may be `constructor`. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined
}
