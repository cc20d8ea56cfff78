import { isUtf8 } from 'node:buffer'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import type { Message as SqsMessage } from '@aws-sdk/client-sqs'
import { fromHeaders, toHeaders, type HeaderDialect, type Message, type ReceivedMessage } from '@waybill/core/transport'
import { MAX_QUEUE_MESSAGE_BYTES, MAX_TOKEN_LENGTH } from './limits.js'

/** All metadata travel in this one attribute, because SNS silently drops a raw message that has more than ten. */
export const ATTRIBUTE = 'waybill'
const ATTRIBUTE_OVERHEAD = ATTRIBUTE.length + 'String'.length
const DIALECT: HeaderDialect = { prefix: 'ce-', percentEncoded: true }

/** The attribute's value when the body is base64 of the deflated metadata, a line feed and the real body. */
const DEFLATED = 'deflate'
/** Percent-encoding can triple a foreign message's attributes. */
const MAX_INFLATED_BYTES = 4 * MAX_QUEUE_MESSAGE_BYTES

/** What SQS refuses in a body, and the characters above U+FFFF, which some emulators refuse too. */
const REFUSED = /[^\t\n\r -\ud7ff\ue000-\ufffd]/
const HEADER_NAME = /^[!-~]+$/

/** A note lists these values by position, most needed first. No percent-encoded value holds its separator. */
const NOTE_FIELDS = [
  'ce-waybillref',
  'ce-waybillreason',
  'ce-waybillattempts',
  'ce-waybillfailedruns',
  'ce-waybilldueat',
  'ce-expirytime',
  'ce-partitionkey',
  'ce-id',
]
const FAILED_AT = 'ce-waybillfailedat'
const NOTE_SEPARATOR = '"'
const NOTE_START = ATTRIBUTE + NOTE_SEPARATOR

type Headers = Record<string, string>

export type RawMessage = SqsMessage & { readonly MessageId: string; readonly ReceiptHandle: string }

/** A message in the form that both SQS and SNS take. */
export interface Packed {
  readonly text: string
  readonly attributes?: Record<string, { DataType: 'String'; StringValue: string }>
  /** What it counts against the size limit. */
  readonly bytes: number
  /** In place of `attributes`: the gist of the metadata, to be used as the group id, which takes no room. */
  readonly note?: string
}

/**
 * What Waybill sends always fits as plain text. A copy of a foreign message may leave no room for metadata: it is
 * then deflated with them, and if even that is too large it goes as it came, with a note.
 */
export function pack(message: Message, maxBytes: number): Packed {
  const headers = toHeaders(message, DIALECT)
  const metadata = JSON.stringify(headers)
  const body = Buffer.from(message.body.buffer, message.body.byteOffset, message.body.length)
  const text = body.toString()
  const isText = body.length > 0 && isUtf8(body)

  const plain = withAttribute(text, body.length, metadata)
  if (isText && plain.bytes <= maxBytes && !REFUSED.test(text)) return plain

  const base64 = deflateRawSync(Buffer.concat([Buffer.from(`${metadata}\n`), body])).toString('base64')
  const deflated = withAttribute(base64, base64.length, DEFLATED)
  if (deflated.bytes <= maxBytes || !isText) return deflated
  return plain.bytes <= maxBytes ? plain : { text, bytes: body.length, note: fallbackMetadata(headers) }
}

/** What `pack` made of a message that has since been received. */
export function repack({ Body = '', MessageAttributes }: SqsMessage): Packed {
  const [value, bytes] = [MessageAttributes?.[ATTRIBUTE]?.StringValue, Buffer.byteLength(Body)]
  return value === undefined ? { text: Body, bytes } : withAttribute(Body, bytes, value)
}

function withAttribute(text: string, bodyBytes: number, StringValue: string): Packed {
  const bytes = bodyBytes + ATTRIBUTE_OVERHEAD + Buffer.byteLength(StringValue)
  return { text, attributes: { [ATTRIBUTE]: { DataType: 'String', StringValue } }, bytes }
}

function fallbackMetadata(headers: Headers): string {
  let room = MAX_TOKEN_LENGTH - NOTE_START.length - (NOTE_FIELDS.length - 1)
  const values = NOTE_FIELDS.map((field) => {
    const value = headers[field] ?? ''
    if (value.length > room) return ''
    room -= value.length
    return value
  })
  // Last and short: until a letter is renewed, the time at which it was stored can stand in for this one.
  const failedAt = Date.parse(decodeURIComponent(headers[FAILED_AT] ?? ''))
  if (failedAt > 0 && failedAt.toString(36).length < room) values.push(failedAt.toString(36))
  return NOTE_START + values.join(NOTE_SEPARATOR)
}

/** The reverse of `pack`, for any producer's message. It never throws. Other attributes become headers. */
export function unpack({ Body = '', MessageAttributes = {}, Attributes }: SqsMessage, fifo: boolean): ReceivedMessage {
  const group = Attributes?.MessageGroupId
  const value = MessageAttributes[ATTRIBUTE]?.StringValue
  const ours = value === undefined ? readFallback(group, Body) : readPacked(value, Body)

  const loose: Headers = {}
  for (const [name, { StringValue, BinaryValue = [] }] of Object.entries(MessageAttributes)) {
    if (name !== ATTRIBUTE || ours === undefined)
      loose[name] = StringValue ?? Buffer.from(BinaryValue).toString('base64')
  }
  let message = ours ?? fromHeaders(loose, Buffer.from(Body), DIALECT)
  if (ours !== undefined && Object.keys(loose).length > 0) {
    message = { ...ours, headers: { ...fromHeaders(loose, ours.body, DIALECT).headers, ...ours.headers } }
  }
  const stamp = Attributes?.SentTimestamp
  if (message.sentAt === undefined && stamp !== undefined) message = { ...message, sentAt: Number(stamp) }
  // A dead letter's group is its own, and a standard queue's groups keep no order.
  const groupIsKey = fifo && message.key === undefined && message.failure === undefined
  return groupIsKey ? { ...message, key: group } : message
}

/** SQS counts the receive that brought the message too. */
export function redeliveriesOf({ Attributes }: SqsMessage): number {
  return Number(Attributes?.ApproximateReceiveCount ?? 1) - 1
}

function readPacked(value: string, text: string): ReceivedMessage | undefined {
  try {
    if (value !== DEFLATED) return fromHeaders(parseHeaders(value), Buffer.from(text), DIALECT)
    const whole = inflateRawSync(Buffer.from(text, 'base64'), { maxOutputLength: MAX_INFLATED_BYTES })
    const end = whole.indexOf('\n')
    return fromHeaders(parseHeaders(whole.toString('utf8', 0, end)), whole.subarray(end + 1), DIALECT)
  } catch {
    return undefined
  }
}

function parseHeaders(json: string): Headers {
  const parsed = JSON.parse(json) as Record<string, unknown>
  const isHeader = (name: string): boolean => typeof parsed[name] === 'string' && HEADER_NAME.test(name)
  if (!('ce-specversion' in parsed) || !Object.keys(parsed).every(isHeader)) throw new Error('not packed metadata')
  return parsed as Headers
}

function readFallback(group: string | undefined, text: string): ReceivedMessage | undefined {
  if (group?.startsWith(NOTE_START) !== true) return undefined
  const values = group.slice(NOTE_START.length).split(NOTE_SEPARATOR)
  const headers = Object.fromEntries(NOTE_FIELDS.map((field, index) => [field, values[index] ?? '']))
  const failedAt = new Date(parseInt(values[NOTE_FIELDS.length] ?? '', 36))
  if (failedAt.getTime() > 0) headers[FAILED_AT] = failedAt.toISOString()
  return fromHeaders({ ...headers, 'ce-specversion': '1.0' }, Buffer.from(text), DIALECT)
}
