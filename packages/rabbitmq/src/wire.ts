import {
  fromHeaders,
  knownTime,
  toHeaders,
  type HeaderDialect,
  type Message,
  type ReceivedMessage,
} from '@waybill/core/transport'
import type { Message as AmqpMessage, Options } from 'amqplib'

const DIALECT: HeaderDialect = { prefix: 'ce-', percentEncoded: false }

/** The limit of a basic property and of a header's name. */
const SHORT_STRING_BYTES = 255

/** amqplib cannot encode more than 64 KiB of headers, and a foreign message's must fit in its dead letter. */
const KEPT_HEADER_BYTES = 24 * 1024
const ENTRY_OVERHEAD_BYTES = 6

/** Table headers are slow, so these attributes travel as basic properties unless they are too long for one. */
const PROPERTIES = new Map<string, 'messageId' | 'type' | 'appId' | 'correlationId'>([
  ['ce-id', 'messageId'],
  ['ce-type', 'type'],
  ['ce-source', 'appId'],
  ['ce-correlationid', 'correlationId'],
])

/** When a copy leaves its waiting queue, in milliseconds since the epoch. */
const LEAVE_AT = 'ce-waybillleaveat'

/** A message as it is published. */
export interface Content {
  readonly properties: Omit<Options.Publish, 'headers'> & { headers: Readonly<Record<string, unknown>> }
  readonly body: Buffer
}

export function contentOf(message: Message): Content {
  return { properties: toProperties(message), body: toBuffer(message.body) }
}

/** A waiting copy, to be published again without what its last queue added. */
export function contentOfDelayed({ properties, content }: AmqpMessage): Content {
  const marks = { [LEAVE_AT]: undefined, 'x-acquired-count': undefined, 'x-delivery-count': undefined }
  const headers = { ...properties.headers, ...marks }
  return { properties: { ...(properties as Options.Publish), headers, mandatory: true }, body: content }
}

export function withLeaveAt({ properties, body }: Content, time: number): Content {
  return { properties: { ...properties, headers: { ...properties.headers, [LEAVE_AT]: time } }, body }
}

export function leaveAtOf({ properties }: AmqpMessage): number {
  const time: unknown = properties.headers?.[LEAVE_AT]
  return typeof time === 'number' ? time : 0
}

function toProperties(message: Message): Content['properties'] {
  const all = toHeaders(message, DIALECT)
  const rest: Record<string, string> = {}
  const properties: Content['properties'] = {
    mandatory: true,
    persistent: true,
    contentType: 'application/json',
    // Whole seconds, for other tools. `ce-time` has the milliseconds.
    timestamp: Math.max(0, Math.floor(message.sentAt / 1000)),
    headers: rest,
  }
  for (const name in all) {
    const value = all[name] ?? ''
    const property = PROPERTIES.get(name)
    if (property !== undefined && isShort(value)) properties[property] = value
    else if (name !== 'ce-specversion') rest[name] = value
  }
  properties.headers = shared(rest)
  return properties
}

let lastTable: Readonly<Record<string, string>> = {}

/**
 * amqplib makes each table the prototype of a new object, which is slow the first time. Under load, message after
 * message has the same table.
 */
function shared(table: Readonly<Record<string, string>>): Readonly<Record<string, string>> {
  for (const name in table) if (table[name] !== lastTable[name]) return (lastTable = table)
  for (const name in lastTable) if (table[name] !== lastTable[name]) return (lastTable = table)
  return lastTable
}

/** Reads any producer's message, and never throws. */
export function fromAmqp({ properties, content }: Pick<AmqpMessage, 'properties' | 'content'>): ReceivedMessage {
  const headers = textHeaders(properties.headers)
  // The AMQP binding of CloudEvents has names of its own, and without the source two producers' ids would collide.
  const source = headers.cloudEvents_source ?? headers['cloudEvents:source']
  if (source !== undefined) headers['ce-source'] ??= source
  for (const [header, property] of PROPERTIES) {
    const value: unknown = properties[property]
    if (typeof value === 'string') headers[header] ??= value
  }
  const message = fromHeaders(headers, content, DIALECT)
  if (message.sentAt !== undefined) return message
  const timestamp = Number(properties.timestamp)
  // AMQP says seconds, but many producers write milliseconds.
  const sentAt = knownTime(timestamp > 1e11 ? timestamp : timestamp * 1000)
  return sentAt === undefined ? message : { ...message, sentAt }
}

/**
 * From 4.3 on, `x-delivery-count` leaves out some returns, and `x-acquired-count` has them all. Where the broker sets
 * none, a producer's header of that name comes through, with any value. A classic queue tells only that there were some.
 */
export function redeliveriesOf({ fields, properties: { headers } }: AmqpMessage): number {
  if (!fields.redelivered) return 0
  const count = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0)
  return Math.max(count(headers?.['x-acquired-count']), count(headers?.['x-delivery-count'])) || Infinity
}

/** The same bytes, not a copy. */
export function toBuffer(body: Uint8Array): Buffer {
  return Buffer.isBuffer(body) ? body : Buffer.from(body.buffer, body.byteOffset, body.byteLength)
}

/** Attributes have room of their own, so that the headers which a dead letter kept never crowd out its reason. */
function textHeaders(table: Readonly<Record<string, unknown>> = {}): Record<string, string> {
  const headers: Record<string, string> = {}
  const room = { attributes: KEPT_HEADER_BYTES, others: KEPT_HEADER_BYTES }
  for (const name in table) {
    const value = textOf(table[name])
    if (value === undefined || !isShort(name)) continue
    const share = name.startsWith(DIALECT.prefix) ? 'attributes' : 'others'
    const bytes = Buffer.byteLength(name) + Buffer.byteLength(value) + ENTRY_OVERHEAD_BYTES
    if (bytes > room[share]) continue
    room[share] -= bytes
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
