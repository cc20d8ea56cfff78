import {
  contentTypeOf,
  encodeHeaderValue,
  fromHeaders,
  inBinaryMode,
  isEnvelopeType,
  knownTime,
  parseContentEncoding,
  toHeaders,
} from 'waybill/transport'
import type { Channel, HeaderDialect, Message, ReceivedMessage } from 'waybill/transport'
import type { AmqpMessage, Options } from './client/amqplib.js'
import { headerText } from './header-text.js'
import { SHORT_STRING_BYTES } from './limits.js'

const DIALECT: HeaderDialect = { prefix: 'ce-', percentEncoded: false }

/** amqplib cannot encode more than 64 KiB of headers, and a foreign message's headers must fit in its dead letter. */
const KEPT_HEADER_BYTES = 24 * 1024
const BINDING_BYTES = 8 * 1024
const ENTRY_OVERHEAD_BYTES = 6

/** These attributes travel in AMQP's own properties, which are faster than headers, unless they are too long. */
const PROPERTIES = new Map<string, 'messageId' | 'type' | 'appId' | 'correlationId'>([
  ['ce-id', 'messageId'],
  ['ce-type', 'type'],
  ['ce-source', 'appId'],
  ['ce-correlationid', 'correlationId'],
])

/** The attributes that Waybill reads, as against another producer's extensions. */
const OWN_ATTRIBUTE =
  /^ce-(waybill.*|specversion|id|type|source|datacontenttype|partitionkey|(correlation|causation)id|expirytime)$/

/** The names of the CloudEvents AMQP binding. */
const BINDING_ATTRIBUTE = /^cloudEvents[_:](?<attribute>[a-z\d]+)$/i

/** The broker and its plugins keep these lists for themselves, and would misread them as text in a copy. */
const BROKER_LISTS = new Set(['x-death', 'x-received-from', 'x-shovelled', 'CC', 'BCC'])

/** When a message is to leave its delay queue, in milliseconds since the epoch. */
const LEAVE_AT = 'ce-waybillleaveat'
const DELAY_QUEUE_HEADERS = new Set([LEAVE_AT, 'x-acquired-count', 'x-delivery-count'])

/** A message as it is published. */
export interface Content {
  readonly properties: Omit<Options.Publish, 'headers'> & { headers: Readonly<Record<string, unknown>> }
  readonly body: Buffer
}

export function contentOf(message: Message): Content {
  const { contentEncoding } = message
  const all = toHeaders(contentEncoding === undefined ? message : { ...message, contentEncoding: undefined }, DIALECT)
  const headers: Record<string, string | Buffer> = {}
  const properties: Content['properties'] = {
    mandatory: true,
    persistent: true,
    contentType: contentTypeOf(message),
    // Whole seconds, for other tools. `ce-time` has the milliseconds.
    timestamp: Math.max(0, Math.floor(message.sentAt / 1000)),
    headers,
  }
  if (contentEncoding !== undefined) properties.contentEncoding = contentEncoding
  for (const name in all) {
    const value = all[name] ?? ''
    const property = PROPERTIES.get(name)
    if (property !== undefined && isShort(value)) properties[property] = value
    else if (name === 'ce-specversion' || name === 'ce-datacontenttype') {
      // With these two, a payload that is itself an envelope is not taken for an event in structured mode.
      if (isEnvelopeType(message.contentType)) headers[name] = value
    } else if (isShort(name)) headers[name] = value.isWellFormed() ? value : encodeHeaderValue(value)
  }
  if (Object.keys(headers).length === 1) properties.headers = tableWithOnlyTime(headers['ce-time'])
  return { properties, body: toBuffer(message.body) }
}

/** amqplib makes each table the prototype of another, which is slow for an object that V8 has not yet used as one. */
let lastTable: Content['properties']['headers'] = {}

function tableWithOnlyTime(time: unknown): Content['properties']['headers'] {
  if (lastTable['ce-time'] !== time) lastTable = { 'ce-time': time }
  return lastTable
}

/** A message from a delay queue, to be published again without the headers that belong to that queue. */
export function contentOfDelayed({ properties, content }: AmqpMessage): Content {
  const kept = Object.entries(properties.headers ?? {}).filter(([name]) => !DELAY_QUEUE_HEADERS.has(name))
  const headers = Object.fromEntries(kept)
  return { properties: { ...(properties as Options.Publish), headers, mandatory: true }, body: content }
}

export function withLeaveAt({ properties, body }: Content, time: number): Content {
  return { properties: { ...properties, headers: { ...properties.headers, [LEAVE_AT]: time } }, body }
}

export function leaveAtOf({ properties }: AmqpMessage): number {
  const time: unknown = properties.headers?.[LEAVE_AT]
  return typeof time === 'number' ? time : 0
}

/** Reads any producer's message, and never throws. */
export function fromAmqp(
  { properties, content }: Pick<AmqpMessage, 'properties' | 'content'>,
  { types }: Pick<Channel, 'types'> = {},
): ReceivedMessage {
  let headers = textHeaders(properties.headers, types?.header)
  // What Waybill wrote has `ce-time`, and may carry the binding's headers of some other message.
  if (headers['ce-time'] === undefined) addBindingAttributes(headers, properties)
  const { contentType } = properties as Options.Publish
  const contentEncoding = parseContentEncoding(properties.contentEncoding as string | undefined)
  if (contentType) headers['content-type'] = contentType
  let body: Uint8Array = content
  if (isEnvelopeType(contentType)) {
    const encoded = contentEncoding === undefined ? headers : { 'content-encoding': contentEncoding, ...headers }
    const event = inBinaryMode({ headers: encoded, body }, DIALECT)
    // An envelope's attributes must fit in a dead letter's headers too.
    if (event.body !== body) headers = textHeaders(event.headers, types?.header)
    body = event.body
  }
  for (const [header, property] of PROPERTIES) {
    const value: unknown = properties[property]
    if (typeof value === 'string') headers[header] ??= value
  }
  let message = fromHeaders(headers, body, DIALECT)
  if (contentEncoding !== undefined) message = { ...message, contentEncoding }
  if (message.sentAt !== undefined) return message
  const timestamp = Number(properties.timestamp)
  // AMQP says seconds, but many producers write milliseconds.
  const sentAt = knownTime(timestamp > 1e11 ? timestamp : timestamp * 1000)
  return sentAt === undefined ? message : { ...message, sentAt }
}

/**
 * From 4.3 on, `x-delivery-count` leaves out some requeues, and `x-acquired-count` has them all. Where the broker sets
 * neither, a producer's header of that name comes through, with any value. A classic queue keeps no count: `Infinity`.
 */
export function redeliveriesOf({ fields, properties: { headers } }: AmqpMessage): number {
  if (!fields.redelivered) return 0
  const count = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0)
  return Math.max(count(headers?.['x-acquired-count']), count(headers?.['x-delivery-count'])) || Infinity
}

/** A view of the same bytes, not a copy. */
export function toBuffer(body: Uint8Array): Buffer {
  return Buffer.isBuffer(body) ? body : Buffer.from(body.buffer, body.byteOffset, body.byteLength)
}

/** Adds the attributes of the AMQP binding under Waybill's names. They keep their own names too. */
function addBindingAttributes(
  headers: Record<string, string>,
  { headers: table = {}, messageId }: AmqpMessage['properties'],
): void {
  const attributes: Record<string, unknown> = {}
  for (const name in table) {
    const attribute = BINDING_ATTRIBUTE.exec(name)?.groups?.attribute
    if (attribute !== undefined) attributes[DIALECT.prefix + attribute.toLowerCase()] = table[name]
  }
  // Waybill never writes the binding, so this is another producer's event, whatever its type and source look like.
  if ((attributes['ce-id'] ?? messageId) && attributes['ce-source']) attributes['ce-waybillidscope'] ??= 'source'
  let room = BINDING_BYTES
  // The shortest come first, so that a long extension never displaces the id.
  for (const [name, value] of Object.entries(textHeaders(attributes)).sort(([, a], [, b]) => a.length - b.length)) {
    room -= sizeOf(name, value)
    if (room >= 0) headers[name] ??= value
  }
}

function sizeOf(name: string, value: string): number {
  return Buffer.byteLength(name) + Buffer.byteLength(value) + ENTRY_OVERHEAD_BYTES
}

/** Attributes have a budget of their own, so that a foreign message's headers never displace a dead letter's reason, or its type. */
function textHeaders(table: Readonly<Record<string, unknown>> = {}, typeHeader?: string): Record<string, string> {
  const headers: Record<string, string> = {}
  const budget = { attributes: KEPT_HEADER_BYTES, others: KEPT_HEADER_BYTES }
  for (const name in table) {
    const value = BROKER_LISTS.has(name) ? undefined : headerText(table[name])
    if (value === undefined || !isShort(name)) continue
    const kind = name === 'ce-time' || OWN_ATTRIBUTE.test(name) || name === typeHeader ? 'attributes' : 'others'
    const bytes = sizeOf(name, value)
    if (bytes > budget[kind]) continue
    budget[kind] -= bytes
    headers[name] = value
  }
  return headers
}

function isShort(text: string): boolean {
  return 3 * text.length <= SHORT_STRING_BYTES || Buffer.byteLength(text) <= SHORT_STRING_BYTES
}
