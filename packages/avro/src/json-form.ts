import { ValueError } from '@waybill/core/internal'
import { types } from 'node:util'
import { z } from 'zod'
import { checked, defaultOf, NOT_FINITE, type Conversion } from './values.js'

// The JSON form has the shape of the payload. Only the scalars that JSON lacks are spelled otherwise.

const base64 = z.base64()

/** A time with a zone, and with no digits that a `Date` would drop. */
const TIME = /^([+-]\d\d)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,3})?(Z|[+-]\d\d:\d\d)$/

/** From a payload to its JSON form. */
export const toJson: Conversion = {
  scalar(type, given, path) {
    const value = checked.scalar(type, given, path)
    if (types.isDate(value)) return value.toISOString()
    if (value instanceof Uint8Array) return Buffer.from(value).toString('base64')
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value)
    return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value
  },
}

/** From the JSON form to a payload. */
export const fromJson: Conversion = {
  scalar(type, json, path) {
    const { kind, logical } = type
    let value = json
    if (logical?.name === 'timestamp-millis') {
      if (!isTime(json)) throw new ValueError(path, 'expected a time such as 2026-01-31T12:00:00Z')
      value = new Date(json)
    } else if (kind === 'long') {
      const isInteger = Number.isSafeInteger(json) || (typeof json === 'string' && /^-?\d{1,19}$/.test(json))
      if (!isInteger) throw new ValueError(path, 'expected an integer, as a string if it is beyond 2^53')
      value = BigInt(json as number | string)
    } else if ((kind === 'bytes' || kind === 'fixed') && logical === undefined) {
      if (!base64.safeParse(json).success) throw new ValueError(path, 'expected base64')
      value = Buffer.from(json as string, 'base64')
    } else if ((kind === 'float' || kind === 'double') && NOT_FINITE.includes(json)) {
      value = Number(json)
    }
    return checked.scalar(type, value, path)
  },
  missing: (field) => defaultOf(field),
}

function isTime(json: unknown): json is string {
  if (typeof json !== 'string' || !TIME.test(json) || Number.isNaN(Date.parse(json))) return false
  // `Date.parse` reads the 30th of February as a day in March.
  const day = json.slice(0, json.indexOf('T'))
  return new Date(`${day}T00:00:00Z`).toISOString().startsWith(day)
}
