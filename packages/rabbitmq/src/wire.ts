import { contentTypeOf, fromHeaders, knownTime, parseContentEncoding, toHeaders } from 'waybill/transport'
import type { Channel, HeaderDialect, Message, ReceivedMessage } from 'waybill/transport'
import type { AmqpMessage, Options } from './client/amqplib.js'
import { SHORT_STRING_BYTES } from './limits.js'

const DIALECT: HeaderDialect = { prefix: 'ce-', percentEncoded: false }

/** amqplib cannot encode more than 64 KiB of headers, and a foreign message's headers must fit in its dead letter. */
const KEPT_HEADER_BYTES = 24 * 1024
const ENTRY_OVERHEAD_BYTES = 6

/** These attributes travel in AMQP's own properties, which are faster than headers, unless they are too long. */
const PROPERTIES = new Map<string, 'messageId' | 'type' | 'appId' | 'correlationId' | 'contentType'>([
  ['ce-id', 'messageId'],
  ['ce-type', 'type'],
  ['ce-source', 'appId'],
  ['ce-correlationid', 'correlationId'],
  ['ce-datacontenttype', 'contentType'],
])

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
  const headers: Record<string, string> = {}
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
    else if (name !== 'ce-specversion') headers[name] = value
  }
  return { properties, body: toBuffer(message.body) }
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
  const headers = textHeaders(properties.headers, types?.header)
  // The AMQP binding of CloudEvents has names of its own, and without the source two producers' ids would collide.
  const source = headers.cloudEvents_source ?? headers['cloudEvents:source']
  if (source !== undefined) headers['ce-source'] ??= source
  // Not for a plain contract, where a type decides the scope of the id. Nor for what Waybill wrote, which has `ce-time`
  // and may carry the headers of some other message.
  if (types !== undefined && headers['ce-time'] === undefined) {
    const type = textOf(properties.headers?.cloudEvents_type ?? properties.headers?.['cloudEvents:type'])
    if (type !== undefined && isShort(type)) headers['ce-type'] ??= type
  }
  for (const [header, property] of PROPERTIES) {
    const value: unknown = properties[property]
    if (typeof value === 'string') headers[header] ??= value
  }
  let message = fromHeaders(headers, content, DIALECT)
  const contentEncoding = parseContentEncoding(properties.contentEncoding as string | undefined)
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

/** Attributes have a budget of their own, so that a foreign message's headers never displace a dead letter's reason, or its type. */
function textHeaders(table: Readonly<Record<string, unknown>> = {}, typeHeader?: string): Record<string, string> {
  const headers: Record<string, string> = {}
  const budget = { attributes: KEPT_HEADER_BYTES, others: KEPT_HEADER_BYTES }
  for (const name in table) {
    const value = textOf(table[name])
    if (value === undefined || !isShort(name)) continue
    const kind = name.startsWith(DIALECT.prefix) || name === typeHeader ? 'attributes' : 'others'
    const bytes = Buffer.byteLength(name) + Buffer.byteLength(value) + ENTRY_OVERHEAD_BYTES
    if (bytes > budget[kind]) continue
    budget[kind] -= bytes
    headers[name] = value
  }
  return headers
}

/** Tables and arrays, such as the broker's `x-death`, have no text. */
function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value
  if (typeof value === 'number' || typeof value === 'boolean' || Buffer.isBuffer(value)) return value.toString()
  return undefined
}

function isShort(text: string): boolean {
  return 3 * text.length <= SHORT_STRING_BYTES || Buffer.byteLength(text) <= SHORT_STRING_BYTES
}
