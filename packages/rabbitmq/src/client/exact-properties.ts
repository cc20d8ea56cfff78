/**
 * amqplib rounds 64-bit integers, and reads all strings as UTF-8, though AMQP's hold any bytes. Two message ids or two
 * headers could then read the same. It has no option for this, so such values are read again from their frame.
 */
import type { ChannelModel } from 'amqplib'
import { decodeHeaderValue } from 'waybill/transport'

type Fields = Record<string, unknown>

/** What is used of amqplib's connection. */
interface FrameSource {
  readonly unparsed?: { readonly bytes: Buffer }
  recvFrame?(): false | { readonly size?: number; readonly fields?: Fields }
}

/** A frame's type, channel and size, and then a content header's class, weight and body size. */
const FLAGS_AT = 19

/** The basic properties in their order in a frame. A number is a fixed size in bytes, and the others are short strings. */
const PROPERTIES = Object.entries({
  contentType: 'string',
  contentEncoding: 'string',
  headers: 'table',
  deliveryMode: 1,
  priority: 1,
  correlationId: 'string',
  replyTo: 'string',
  expiration: 'string',
  messageId: 'string',
  timestamp: 8,
  type: 'string',
  userId: 'string',
  appId: 'string',
} as const)

/** The sizes of a table's values, by their tags. Any other value begins with its length. */
const SIZES: Readonly<Record<string, number>> = {
  V: 0,
  t: 1,
  b: 1,
  B: 1,
  s: 2,
  u: 2,
  I: 4,
  i: 4,
  f: 4,
  D: 5,
  d: 8,
  l: 8,
  L: 8,
  T: 8,
}

/** A header that nests deeper is left out. */
export const MAX_TABLE_DEPTH = 32

/**
 * From now on, an integer that a number cannot hold is a bigint, and a string is as `decodeHeaderValue` gives it.
 * False if this release of amqplib has other private members.
 */
export function readPropertiesExactly(model: ChannelModel): boolean {
  const source = model.connection as unknown as FrameSource
  if (source.recvFrame === undefined || source.unparsed?.bytes === undefined) return false
  const next = source.recvFrame.bind(source)
  let last: unknown
  // After a read from the socket `recvFrame` calls itself, so the innermost call is the one that sees the whole frame.
  source.recvFrame = () => {
    const bytes = source.unparsed?.bytes
    const frame = next()
    if (frame === false || frame.size === undefined || frame === last) return frame
    last = frame
    if (bytes !== undefined && frame.fields !== undefined && mayBeInexact(frame.fields)) correct(frame.fields, bytes)
    return frame
  }
  return true
}

function mayBeInexact({ messageId, correlationId, type, appId, headers }: Fields): boolean {
  if (isSuspect(messageId) || isSuspect(correlationId) || isSuspect(type) || isSuspect(appId)) return true
  for (const name in headers as Fields | undefined) if (isSuspect((headers as Fields)[name])) return true
  return false
}

function isSuspect(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('\ufffd')
  return typeof value === 'number' ? Math.abs(value) > Number.MAX_SAFE_INTEGER : typeof value === 'object'
}

function correct(properties: Fields, frame: Buffer): void {
  const flags = frame.readUInt16BE(FLAGS_AT)
  let at = FLAGS_AT + 2
  for (const [index, [name, kind]] of PROPERTIES.entries()) {
    if ((flags & (0x8000 >> index)) === 0) continue
    const start = at + (kind === 'table' ? 4 : 1)
    if (typeof kind === 'number') at += kind
    else at = start + (kind === 'table' ? frame.readUInt32BE(at) : frame.readUInt8(at))
    if (kind === 'table') correctEntries(properties[name] as Fields, frame.subarray(start, at), 0)
    else if (kind === 'string') properties[name] = decodeHeaderValue(frame.subarray(start, at))
  }
}

/** Walks the bytes of a table or an array beside what amqplib made of them. */
function correctEntries(values: Fields, bytes: Buffer, depth: number): void {
  for (let at = 0, index = 0; at < bytes.length; index++) {
    const tagAt = Array.isArray(values) ? at : at + 1 + bytes.readUInt8(at)
    const key = Array.isArray(values) ? String(index) : bytes.toString('utf8', at + 1, tagAt)
    const tag = String.fromCharCode(bytes.readUInt8(tagAt))
    const size = SIZES[tag]
    const start = tagAt + (size === undefined ? 5 : 1)
    at = start + (size ?? bytes.readUInt32BE(tagAt + 1))
    const value = values[key]
    if (tag === 'S' && typeof value === 'string') values[key] = decodeHeaderValue(bytes.subarray(start, at))
    else if ((tag === 'l' || tag === 'L') && isSuspect(value)) values[key] = bytes.readBigInt64BE(start)
    else if (typeof value !== 'object' || value === null) continue
    else if (tag === 'T') values[key] = { '!': 'timestamp', value: exactly(bytes.readBigUInt64BE(start)) }
    else if (depth < MAX_TABLE_DEPTH && tag === (Array.isArray(value) ? 'A' : 'F')) {
      // amqplib wraps a table that has the key `!`.
      const inner = '!' in value && 'value' in value ? value.value : value
      if (typeof inner === 'object' && inner !== null)
        correctEntries(inner as Fields, bytes.subarray(start, at), depth + 1)
    }
  }
}

function exactly(value: bigint): number | bigint {
  return value > Number.MAX_SAFE_INTEGER ? value : Number(value)
}
