/**
 * A header's value is a string, though a broker's may be any bytes. Bytes that are not UTF-8 become one UTF-16 unit each:
 * ASCII as it is, and any other byte as the lone surrogate U+DC00 plus the byte. No text holds a lone surrogate, so such
 * a value equals no text and no other bytes, and goes back to a broker as the bytes that came.
 */
import { isUtf8 } from 'node:buffer'
import { isReservedHeader } from '../../contracts/metadata.js'

const BYTES = /^[\0-\x7f\udc80-\udcff]*$/
const LONE_SURROGATE = /\p{Surrogate}/gu

/** The value of a header that has these bytes. */
export function decodeHeaderValue(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (isUtf8(buffer)) return buffer.toString()
  return buffer.toString('latin1').replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)))
}

/** The reverse of `decodeHeaderValue`. */
export function encodeHeaderValue(value: string): Buffer {
  return Buffer.from(value, !value.isWellFormed() && BYTES.test(value) ? 'latin1' : 'utf8')
}

/** Spells out lone surrogates. An id reaches its store as UTF-8, where all of them would be the same character. */
export function asText(value: string): string {
  if (value.isWellFormed()) return value
  return value.replace(LONE_SURROGATE, (unit) => `\ufffd${unit.charCodeAt(0).toString(16)}`)
}

/** Headers by name. A repeated name has its last value, and the earlier ones are `NAME#1`, `NAME#2` and so on. */
export function headersFrom(entries: Iterable<readonly [name: string, value: string]>): Record<string, string> {
  const headers = new Map<string, string>()
  const repeats = new Map<string, number>()
  for (const [name, value] of entries) {
    const earlier = headers.get(name)
    headers.set(name, value)
    if (earlier === undefined || isReservedHeader(name)) continue
    const count = (repeats.get(name) ?? 0) + 1
    repeats.set(name, count)
    headers.set(`${name}#${count}`, earlier)
  }
  return Object.fromEntries(headers)
}

/** What the CloudEvents NATS binding escapes: space, `"`, `%` and all that is not printable ASCII. */
const UNPRINTABLE = /[^!#$&-~]+/g
const PRINTABLE = /^[!#$&-~]*$/

export function percentEncode(value: string): string {
  if (PRINTABLE.test(value)) return value
  return value.isWellFormed() ? value.replace(UNPRINTABLE, encodeURIComponent) : value.replace(UNPRINTABLE, escapeBytes)
}

/** Each byte as `%XX`. */
export function escapeBytes(value: string): string {
  return encodeHeaderValue(value).toString('hex').toUpperCase().replace(/../g, '%$&')
}

/** Leaves a `%` that begins no escape as it is. */
export function percentDecode(value: string): string {
  if (!value.includes('%')) return value
  try {
    return decodeURIComponent(value)
  } catch {
    const bytes = encodeHeaderValue(value).toString('latin1')
    const unescaped = bytes.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    return decodeHeaderValue(Buffer.from(unescaped, 'latin1'))
  }
}

/** The NATS binding also allows an attribute in double quotes. */
export function decodeAttribute(value: string): string {
  const isQuoted = value[0] === '"' && value.length > 1 && value.endsWith('"')
  return percentDecode(isQuoted ? value.slice(1, -1).replace(/\\(.)/g, '$1') : value)
}
