import { types } from 'node:util'
import type { LogicalType, Scalar } from './types.js'

/** The attributes of a type that bear on its logical type. */
interface Attributes {
  readonly logicalType?: unknown
  readonly precision?: unknown
  readonly scale?: unknown
  readonly size?: number
}

const DAY_MS = 86_400_000

/** Bounds the arithmetic that a writer's schema can ask for. Postgres has the same limit. */
const MAX_PRECISION = 1000

const same = (value: unknown): unknown => value

const timestampMillis: LogicalType = {
  name: 'timestamp-millis',
  fromScalar: (millis) => dateOf(Number(millis)),
  toScalar(date) {
    if (!types.isDate(date) || Number.isNaN(date.getTime())) throw new Error('expected a valid Date')
    return BigInt(date.getTime())
  },
}

const date: LogicalType = {
  name: 'date',
  fromScalar: (days) =>
    dateOf(Number(days) * DAY_MS)
      .toISOString()
      .split('T')[0],
  toScalar(text) {
    const days = typeof text === 'string' ? Date.parse(`${text}T00:00:00Z`) / DAY_MS : NaN
    // `Date.parse` reads the 30th of February as a day in March.
    if (Number.isNaN(days) || date.fromScalar(days) !== text) throw new Error('expected a date such as 2026-01-31')
    return days
  },
}

function checkUuid(text: unknown): unknown {
  if (typeof text === 'string' && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return text
  throw new Error('expected a UUID')
}

function timeOfDay(name: string, perDay: number): LogicalType {
  function check(time: unknown): unknown {
    if (Number(time) < 0 || Number(time) >= perDay) throw new Error(`expected a time of day, from 0 to ${perDay - 1}`)
    return time
  }
  return { name, fromScalar: check, toScalar: check }
}

/** A `Date` would round these, or give them a time zone, so they stay integers. */
const PLAIN_TIMES = [
  'timestamp-micros',
  'timestamp-nanos',
  'local-timestamp-millis',
  'local-timestamp-micros',
  'local-timestamp-nanos',
]

const BY_KIND = new Map<Scalar['kind'], LogicalType[]>([
  ['int', [date, timeOfDay('time-millis', DAY_MS)]],
  ['string', [{ name: 'uuid', fromScalar: checkUuid, toScalar: checkUuid }]],
  [
    'long',
    [
      timestampMillis,
      timeOfDay('time-micros', 1000 * DAY_MS),
      ...PLAIN_TIMES.map((name) => ({ name, fromScalar: same, toScalar: same })),
    ],
  ],
])

/** As the specification asks, a logical type that is unknown or invalid counts as none. */
export function logicalTypeOf(kind: Scalar['kind'], attributes: Attributes): LogicalType | undefined {
  const { logicalType, precision, scale = 0, size } = attributes
  if (logicalType !== 'decimal') return BY_KIND.get(kind)?.find(({ name }) => name === logicalType)
  if ((kind !== 'bytes' && kind !== 'fixed') || !isCount(precision) || !isCount(scale)) return undefined
  if (precision > MAX_PRECISION) throw new Error(`a decimal may have up to ${MAX_PRECISION} digits`)
  const fixedSize = kind === 'fixed' ? size : undefined
  const fits = fixedSize === undefined || bytesFor(10n ** BigInt(precision) - 1n) <= fixedSize
  return precision > 0 && scale <= precision && fits ? decimal(precision, scale, fixedSize) : undefined
}

function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0
}

function dateOf(millis: number): Date {
  const result = new Date(millis)
  if (Number.isNaN(result.getTime())) throw new Error('the time is beyond the range of a Date')
  return result
}

/** The bytes are the digits without their point, as a big-endian integer in two's complement. */
function decimal(precision: number, scale: number, size: number | undefined): LogicalType {
  const limit = 10n ** BigInt(precision)
  const expected = `expected a decimal as a string, with up to ${precision - scale} digits before the point and ${scale} after`
  return {
    name: 'decimal',
    precision,
    scale,
    fromScalar(value) {
      const bytes = Buffer.from(value as Uint8Array)
      if (bytes.length === 0) throw new Error('the decimal has no bytes')
      const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`))
      const magnitude = unscaled < 0n ? -unscaled : unscaled
      if (magnitude >= limit) throw new Error(`the decimal has more than ${precision} digits`)
      const digits = String(magnitude).padStart(scale + 1, '0')
      return (unscaled < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`)
    },
    toScalar(text) {
      const parts = typeof text === 'string' ? /^(-?)(\d{1,2000})(?:\.(\d{1,2000}))?$/.exec(text) : null
      const [, sign, whole = '', fraction = ''] = parts ?? []
      if (!parts || /[1-9]/.test(fraction.slice(scale))) throw new Error(expected)
      const magnitude = BigInt(whole + fraction.slice(0, scale).padEnd(scale, '0'))
      if (magnitude >= limit) throw new Error(expected)
      const unscaled = sign === '-' ? -magnitude : magnitude
      const length = size ?? bytesFor(unscaled)
      const hex = BigInt.asUintN(8 * length, unscaled).toString(16)
      return Buffer.from(hex.padStart(2 * length, '0'), 'hex')
    },
  }
}

/** The fewest bytes that hold an integer and its sign. */
function bytesFor(integer: bigint): number {
  return ((integer < 0n ? ~integer : integer).toString(2).length >> 3) + 1
}
