import { MsgHdrsImpl, type Msg, type MsgHdrs } from 'nats'
import { decodeHeaderValue, headersFrom } from 'waybill/transport'
import { MAX_HEADER_BYTES } from '../limits.js'

export type Headers = Readonly<Record<string, string>>

/** A NATS message without its subject. In one that is sent, the headers are printable ASCII. */
export interface NatsMessage {
  readonly headers: Headers
  readonly body: Uint8Array
}

/** A message from the server. */
export interface Incoming extends NatsMessage {
  readonly subject: string
  /** Empty if the message has no reply subject. */
  readonly reply: string
  /** Such as `408 Request Timeout`. Empty if the message has no status line. */
  readonly status: string
  /** The bytes of headers and body. The client hides the true figure, which differs for headers with odd spacing. */
  readonly size: number
  /** The client refused a header line, or there are too many to parse, and so `headers` is empty. */
  readonly hasUnreadableHeaders: boolean
}

export const EMPTY: NatsMessage = { headers: {}, body: new Uint8Array(0) }

export function textMessage(text: string): NatsMessage {
  return { headers: {}, body: Buffer.from(text) }
}

/** What a header block takes besides its names and values: `NATS/1.0` and two line ends, and `: ` and one line end. */
const BLOCK_BYTES = 12
const LINE_BYTES = 4

/** The size of the header block of a message that is sent. */
export function headerBytes(headers: Headers): number {
  let bytes = 0
  for (const name in headers) bytes += name.length + (headers[name]?.length ?? 0) + LINE_BYTES
  return bytes && bytes + BLOCK_BYTES
}

/** The client's `append` compares each name with all earlier ones, and checks characters that `wire.ts` has encoded. */
export function toClientHeaders(headers: Headers): MsgHdrs | undefined {
  let record: Record<string, string[]> | undefined
  for (const name in headers) (record ??= {})[name] = [headers[name] ?? '']
  return record && MsgHdrsImpl.fromRecord(record)
}

/** Never throws, because the client stops reading its socket when a subscription's callback does. */
export function fromClientMessage(message: Msg): Incoming {
  const { subject, reply = '', data } = message
  const parsed = parsedHeaders(message)
  const headers: Record<string, string> = {}
  let isExact = true
  let size = data.length + (parsed ? BLOCK_BYTES : 0)
  for (const [name, values] of parsed ?? []) {
    for (const value of values) {
      const bytes = Buffer.byteLength(value)
      size += name.length + bytes + LINE_BYTES
      if (name !== '') headers[name] = value
      if (values.length > 1 || (bytes > value.length && value.includes('\ufffd'))) isExact = false
    }
  }
  if (!isExact) Object.assign(headers, parseHeaderBlock(headerBlockBefore(data)))
  // A view keeps everything that came in the same read of the socket alive, so a small body is copied.
  const body = data.length > 0.9 * data.buffer.byteLength ? data : Buffer.from(data)
  const status = parsed?.code ? parsed.status : ''
  return { subject, reply, status, headers, body, size, hasUnreadableHeaders: parsed === null }
}

/** The client reads all values as UTF-8, and hides their bytes. Those lie just before the body, in the same buffer. */
function headerBlockBefore({ buffer, byteOffset }: Uint8Array): Uint8Array {
  const before = Buffer.from(buffer, 0, byteOffset)
  // A block follows a line end or begins its buffer, and no line within it can be this one.
  return before.subarray(before.lastIndexOf('\r\nNATS/1.0') + 1)
}

/** Never throws. A line without a valid name is left out. For a repeated name, see `headersFrom`. */
export function parseHeaderBlock(block: Uint8Array): Headers {
  const lines = Buffer.from(block)
    .toString('latin1')
    .matchAll(/\r\n([!-9;-~]+):(.*?)(?=\r\n|$)/gs)
  return headersFrom(
    [...lines].map(([, name = '', bytes = '']) => [name, decodeHeaderValue(Buffer.from(bytes, 'latin1')).trim()]),
  )
}

/** `null`: the client throws on a name with a space or beyond ASCII, and on a value with a line break. */
function parsedHeaders(message: Msg): MsgHdrs | undefined | null {
  // Parsing takes quadratic time, and Core NATS allows a megabyte of headers, which would block for minutes. A read of
  // the socket is at most 64 KiB, so a body starts later in its buffer only behind more headers than a stream takes.
  if (message.data.byteOffset > MAX_HEADER_BYTES) return null
  try {
    return message.headers
  } catch {
    return null
  }
}
