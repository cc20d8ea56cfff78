import { isUtf8 } from 'node:buffer'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import {
  contentTypeOf,
  decodeHeaderValue,
  fromHeaders,
  inBinaryMode,
  isBmpText,
  isTextType,
  knownTime,
  toHeaders,
} from 'waybill/transport'
import type { Channel, HeaderDialect, Message, ReceivedMessage } from 'waybill/transport'
import type { RawMessage, SqsMessage } from './client/types.js'
import { unwrapSnsEnvelope } from './consuming/sns-envelope.js'
import { MAX_QUEUE_MESSAGE_BYTES, MAX_TOKEN_LENGTH } from './limits.js'
import { existingTarget } from './topology/existing.js'

/** All metadata travel in this one attribute, because SNS silently drops a raw message that has more than ten. */
const ATTRIBUTE = 'waybill'
const DIALECT: HeaderDialect = { prefix: 'ce-', percentEncoded: true }
/** CloudEvents has no binding for SQS. Producers put attributes as they are, or send an envelope with no attribute at all. */
const FOREIGN: HeaderDialect = { prefix: 'ce-', percentEncoded: false }

/** The attribute's value when the body is base64 of the deflated metadata, a line feed and the real body. */
const DEFLATED = 'deflate'
/** Percent-encoding can triple a foreign message's attributes. */
const MAX_INFLATED_BYTES = 4 * MAX_QUEUE_MESSAGE_BYTES

/**
 * Among the metadata: the body is base64 of the real one. The name does not begin with `waybill`, so that a release
 * which does not know it keeps it in a dead letter.
 */
const BODY_FORM = 'ce-sqsbody'
const BASE64 = 'base64'
/** SQS takes no empty body. */
const BASE64_OF_NOTHING = '='
/** How gzip and zlib begin in base64. */
const COMPRESSED_BASE64 = /^(H4sI|e[AFJN])/
const COMPRESSION = /\b(gzip|deflate)\b/i

/** What SQS refuses in a body. Some emulators also refuse the characters above U+FFFF, as `isBmpText` does. */
const REFUSED_BY_AWS = /[^\t\n\r -\ufffd]/
const HEADER_NAME = /^[!-~]+$/

/** Fallback metadata list these values by position, most needed first. No percent-encoded value holds the separator. */
const FALLBACK_FIELDS = [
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
const TYPE = 'ce-type'
const CONTENT_TYPE = 'ce-datacontenttype'
const CONTENT_ENCODING = 'content-encoding'
const FALLBACK_SEPARATOR = '"'
const MAX_FORM_LENGTH = 24
const FALLBACK_START = ATTRIBUTE + FALLBACK_SEPARATOR

type Headers = Record<string, string>

/** A message in the form that both SQS and SNS take. */
export interface Packed {
  readonly text: string
  readonly attributes?: Record<string, { DataType: 'String'; StringValue: string }>
  /** Its size as AWS counts it. */
  readonly bytes: number
  /** `pack` sets it to the fallback metadata if `attributes` do not fit, since a group id does not count towards the size. */
  readonly groupId?: string | undefined
}

/**
 * What Waybill sends always fits, as plain text or else as base64, which other programs can read too. A `copy`, which
 * only Waybill reads, is deflated with its metadata if it is no plain text or leaves no room for them. If even that is
 * too large, it goes as it came, with fallback metadata.
 */
export function pack(
  message: Message,
  { types }: Pick<Channel, 'types'>,
  maxBytes: number,
  purpose: 'send' | 'copy' = 'copy',
): Packed {
  const headers = toHeaders(message, DIALECT)
  // A foreign attribute of that name would make a plain body read as base64.
  if (BODY_FORM in headers) Reflect.deleteProperty(headers, BODY_FORM)
  if (message.body.length === 0) headers[CONTENT_TYPE] ??= contentTypeOf(message)
  const metadata = JSON.stringify(headers)
  const body = Buffer.from(message.body.buffer, message.body.byteOffset, message.body.length)
  const text = body.toString()
  const isText = body.length > 0 && isUtf8(body)

  const plain = withAttribute({ text, bytes: body.length }, ATTRIBUTE, metadata)
  // Another program must be able to tell a body's form from its content type alone.
  const mayBePlain = isText && (purpose === 'copy' || isTextType(message.contentType))
  if (mayBePlain && plain.bytes <= maxBytes && isBmpText(text)) return plain

  const encoded = (): Packed =>
    withAttribute(inBase64(body), ATTRIBUTE, JSON.stringify({ ...headers, [BODY_FORM]: BASE64 }))
  const sent = purpose === 'send' ? encoded() : undefined
  if (sent !== undefined && sent.bytes <= maxBytes) return sent

  const whole = deflateRawSync(Buffer.concat([Buffer.from(`${metadata}\n`), body]))
  const deflated = withAttribute(inBase64(whole), ATTRIBUTE, DEFLATED)
  if (deflated.bytes <= maxBytes) return deflated
  const isTaken = isText && !REFUSED_BY_AWS.test(text)
  const roomy = isTaken ? plain : encoded()
  if (roomy.bytes <= maxBytes) return roomy
  const form = isTaken ? '' : `${BASE64};${message.contentEncoding ?? ''}`
  const bare = {
    ...(isTaken ? { text, bytes: body.length } : inBase64(body)),
    groupId: fallbackMetadata(headers, form),
  }
  if (types === undefined) return bare
  // Without its type no handler could get it. It came with this attribute, so that fits.
  const { header = TYPE } = types
  const named = Object.hasOwn(message.headers, header) ? message.headers[header] : undefined
  const typed = named ? withAttribute(bare, header, named) : withAttribute(bare, TYPE, message.type)
  return typed.bytes <= maxBytes && isBmpText(named ?? message.type) ? typed : bare
}

function inBase64(bytes: Buffer): Packed {
  const text = bytes.toString('base64') || BASE64_OF_NOTHING
  return { text, bytes: text.length }
}

/** Packs a received message again as it was, without decoding it. */
export function repack({ Body = '', MessageAttributes = {} }: SqsMessage): Packed {
  let packed: Packed = { text: Body, bytes: Buffer.byteLength(Body) }
  for (const [name, { StringValue }] of Object.entries(MessageAttributes)) {
    if (StringValue !== undefined) packed = withAttribute(packed, name, StringValue)
  }
  return packed
}

/** Adds an attribute that it does not have yet. */
export function withAttribute<T extends Packed>(packed: T, name: string, StringValue: string): T {
  const bytes = packed.bytes + name.length + 'String'.length + Buffer.byteLength(StringValue)
  return { ...packed, attributes: { ...packed.attributes, [name]: { DataType: 'String', StringValue } }, bytes }
}

/** `form` is empty, or `base64;` and the content encoding. The body is unreadable without it, so it never gives way. */
function fallbackMetadata(headers: Headers, form: string): string {
  const last = form.replace(/[^!#-~]/g, '').slice(0, MAX_FORM_LENGTH)
  let room = MAX_TOKEN_LENGTH - FALLBACK_START.length - (FALLBACK_FIELDS.length - 1) - (last ? last.length + 3 : 0)
  const values = FALLBACK_FIELDS.map((field) => {
    const value = headers[field] ?? ''
    if (value.length > room) return ''
    room -= value.length
    return value
  })
  // Two optional values follow. The time gives way first, since a dead letter's `SentTimestamp` can stand in for it.
  const contentType = headers[CONTENT_TYPE] ?? ''
  const tail = contentType !== '' && contentType.length + 2 <= room ? FALLBACK_SEPARATOR + contentType : ''
  const failedAt = Date.parse(decodeURIComponent(headers[FAILED_AT] ?? ''))
  const time = failedAt > 0 && failedAt.toString(36).length + tail.length < room ? failedAt.toString(36) : ''
  if (last !== '') values.push(time + (tail || FALLBACK_SEPARATOR), last)
  else if (time + tail !== '') values.push(time + tail)
  return FALLBACK_START + values.join(FALLBACK_SEPARATOR)
}

/** `brokerId` is SNS's message id for a message that SNS has wrapped, and otherwise SQS's. */
export function readMessage(raw: RawMessage, channel: Channel): { message: ReceivedMessage; brokerId: string } {
  // The body of a message that Waybill has stored itself is a payload, even if it looks like an envelope.
  const mayBeWrapped = raw.MessageAttributes?.[ATTRIBUTE] === undefined && existingTarget(channel) !== undefined
  const unwrapped = mayBeWrapped ? unwrapSnsEnvelope(raw) : raw
  return { message: unpack(unwrapped, channel.ordered), brokerId: unwrapped.MessageId }
}

/** The reverse of `pack`, for any producer's message. It never throws. Other attributes become headers. */
export function unpack({ Body = '', MessageAttributes = {}, Attributes }: SqsMessage, fifo: boolean): ReceivedMessage {
  const group = Attributes?.MessageGroupId
  const value = MessageAttributes[ATTRIBUTE]?.StringValue
  const ours = value === undefined ? readFallback(group, Body) : readPacked(value, Body)

  const others: Headers = {}
  for (const [name, { StringValue, BinaryValue = Buffer.of() }] of Object.entries(MessageAttributes)) {
    if (name !== ATTRIBUTE || ours === undefined) others[name] = StringValue ?? decodeHeaderValue(BinaryValue)
  }
  let message = ours ?? readForeign(others, Body)
  if (ours !== undefined && Object.keys(others).length > 0) {
    const { type, headers } = fromHeaders(others, Buffer.of(), FOREIGN)
    message = { ...ours, type: ours.type ?? type, headers: { ...headers, ...ours.headers } }
  }
  const stamp = Attributes?.SentTimestamp
  if (message.sentAt === undefined && stamp !== undefined) message = { ...message, sentAt: Number(stamp) }
  // A dead letter's group is random, and a standard queue's groups keep no order, so neither is a key.
  const groupIsKey = fifo && message.key === undefined && message.failure === undefined
  return groupIsKey ? { ...message, key: group } : message
}

/** SQS counts the receive that brought the message too. */
export function redeliveriesOf({ Attributes }: SqsMessage): number {
  return Number(Attributes?.ApproximateReceiveCount ?? 1) - 1
}

/** When the queue got the message, by AWS's clock. */
export function storedAtOf({ Attributes }: SqsMessage): number | undefined {
  return knownTime(Number(Attributes?.SentTimestamp))
}

function readForeign(attributes: Headers, text: string): ReceivedMessage {
  // Spring Cloud AWS names the content type `contentType`, and says JSON of any JSON, an envelope included.
  const { contentType = 'application/json' } = attributes
  const typed = contentType.startsWith('application/json') ? attributes : { ...attributes, 'Content-type': contentType }
  const { headers, body } = inBinaryMode(
    { headers: typed, body: foreignBody(attributes, text) },
    { ...FOREIGN, bareEnvelopes: true },
  )
  const message = fromHeaders(headers, body, FOREIGN)
  // Waybill's own messages have its attribute, so this is another producer's, whatever its type and source look like.
  const isEvent = message.id !== undefined && message.source !== undefined
  return isEvent ? { ...message, idScope: message.idScope ?? 'source' } : message
}

/** SQS carries only text, so a producer that compresses a body sends base64 of the result. */
function foreignBody(attributes: Headers, text: string): Buffer {
  const isCompressed =
    COMPRESSED_BASE64.test(text) &&
    Object.entries(attributes).some(
      ([name, value]) => name.toLowerCase() === CONTENT_ENCODING && COMPRESSION.test(value),
    )
  const bytes = isCompressed ? Buffer.from(text, 'base64') : undefined
  return bytes !== undefined && bytes.toString('base64') === text.replace(/\s/g, '') ? bytes : Buffer.from(text)
}

function readPacked(value: string, text: string): ReceivedMessage | undefined {
  try {
    if (value !== DEFLATED) return readBody(parseHeaders(value), text)
    const whole = inflateRawSync(Buffer.from(text, 'base64'), { maxOutputLength: MAX_INFLATED_BYTES })
    const end = whole.indexOf('\n')
    return readBody(parseHeaders(whole.toString('utf8', 0, end)), whole.subarray(end + 1))
  } catch {
    return undefined
  }
}

function readBody(headers: Headers, stored: string | Buffer): ReceivedMessage {
  const { [BODY_FORM]: form } = headers
  if (form === undefined)
    return fromHeaders(headers, typeof stored === 'string' ? Buffer.from(stored) : stored, DIALECT)
  const others = Object.fromEntries(Object.entries(headers).filter(([name]) => name !== BODY_FORM))
  return fromHeaders(others, Buffer.from(stored.toString(), 'base64'), DIALECT)
}

function parseHeaders(json: string): Headers {
  const parsed = JSON.parse(json) as Record<string, unknown>
  const isHeader = (name: string): boolean => typeof parsed[name] === 'string' && HEADER_NAME.test(name)
  if (!('ce-specversion' in parsed) || !Object.keys(parsed).every(isHeader)) throw new Error('not packed metadata')
  return parsed as Headers
}

function readFallback(group: string | undefined, text: string): ReceivedMessage | undefined {
  if (group?.startsWith(FALLBACK_START) !== true) return undefined
  const values = group.slice(FALLBACK_START.length).split(FALLBACK_SEPARATOR)
  const headers = Object.fromEntries(FALLBACK_FIELDS.map((field, index) => [field, values[index] ?? '']))
  const failedAt = new Date(parseInt(values[FALLBACK_FIELDS.length] ?? '', 36))
  headers[CONTENT_TYPE] = values[FALLBACK_FIELDS.length + 1] ?? ''
  if (failedAt.getTime() > 0) headers[FAILED_AT] = failedAt.toISOString()
  const form = values[FALLBACK_FIELDS.length + 2]
  if (form !== undefined) headers[BODY_FORM] = BASE64
  const encoding = form?.slice(BASE64.length + 1)
  if (encoding) headers[CONTENT_ENCODING] = encoding
  return readBody({ ...headers, 'ce-specversion': '1.0' }, text)
}
