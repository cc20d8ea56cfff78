import { decodeHeaderValue, knownTime } from 'waybill/transport'
import { MAX_TABLE_DEPTH } from './client/exact-properties.js'

/** How amqplib gives the values that JavaScript has no type for. */
type Tagged =
  | { readonly '!': 'decimal'; readonly value: { readonly places: number; readonly digits: number } }
  | { readonly '!': 'timestamp'; readonly value: number | bigint }
  | { readonly '!': 'table'; readonly value: object }

/** A value of an AMQP table as a header's text. A table or an array becomes JSON, or `undefined` if it nests too deep. */
export function headerText(value: unknown, depth = 0): string | undefined {
  if (typeof value === 'string') return value
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') return String(value)
  if (typeof value !== 'object' || value === null) return ''
  if (Buffer.isBuffer(value)) return decodeHeaderValue(value)
  if (!isTagged(value)) return containerText(value, depth)
  if (value['!'] === 'table') return containerText(value.value, depth)
  if (value['!'] === 'decimal') return decimalText(value.value.digits, value.value.places)
  const time = knownTime(Number(value.value) * 1000)
  return time === undefined ? String(value.value) : new Date(time).toISOString()
}

function isTagged(value: object): value is Tagged {
  return Object.hasOwn(value, '!')
}

/** amqplib reads the digits as unsigned, but the Java and .NET clients write them with a sign. */
function decimalText(unsigned: number, places: number): string {
  const signed = unsigned | 0
  const digits = String(Math.abs(signed)).padStart(places + 1, '0')
  const point = digits.length - places
  return (signed < 0 ? '-' : '') + digits.slice(0, point) + (places > 0 ? `.${digits.slice(point)}` : '')
}

function containerText(container: object, depth: number): string | undefined {
  if (depth >= MAX_TABLE_DEPTH) return undefined
  const isArray = Array.isArray(container)
  const members: string[] = []
  for (const [name, value] of Object.entries(container) as [string, unknown][]) {
    const text = value === null ? 'null' : headerText(value, depth + 1)
    if (text === undefined) return undefined
    members.push((isArray ? '' : `${JSON.stringify(name)}:`) + (isQuoted(value) ? JSON.stringify(text) : text))
  }
  return isArray ? `[${members.join(',')}]` : `{${members.join(',')}}`
}

function isQuoted(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isFinite(value)
  if (typeof value !== 'object' || value === null) return typeof value === 'string'
  return Buffer.isBuffer(value) || (isTagged(value) && value['!'] === 'timestamp')
}
