import { randomUUID } from 'node:crypto'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import {
  contentTypeOf,
  fromHeaders,
  toHeaders,
  type HeaderDialect,
  type Message,
  type ReceivedMessage,
} from 'waybill/transport'
import { headerBytes, parseHeaderBlock, type Headers, type NatsMessage } from './client/message.js'
import { MAX_HEADER_BYTES } from './limits.js'

const DEDUP_ID = 'Nats-Msg-Id'
const DIALECT: HeaderDialect = { prefix: 'ce-', percentEncoded: true, bareEnvelopes: true }

/** Marks a body that holds a whole message, deflated. The value is the length of that message's header block. */
const PACKED = 'ce-waybillpacked'

/**
 * A first send, which the stream drops if it has just seen the same `deduplicationId`. Contracts that share a stream
 * must each give a `scope`, or the stream would drop one's message for the id of another's.
 */
export function encode(message: Message, deduplicationId = message.id, scope = ''): NatsMessage {
  const headers = headersOf(message)
  // The id is percent-encoded, because the server trims a value and so would merge ids that differ in white space. Any
  // other deduplication id is hex.
  const id = deduplicationId === message.id ? (headers['ce-id'] ?? '') : deduplicationId
  return { headers: { [DEDUP_ID]: escapeHeader(scope + id), ...headers }, body: message.body }
}

/** Without a deduplication id: for replies, and for Core NATS, which drops no duplicates. */
export function encodeRepeatable(message: Message): NatsMessage {
  return { headers: headersOf(message), body: message.body }
}

/** A copy of a message, which the stream drops only if it has just seen this `token`. */
export function encodeCopy(message: Message, token: string): NatsMessage {
  return { headers: { ...copyId(token), ...headersOf(message) }, body: message.body }
}

/** A stored message under the id of a copy, without the headers that the server added when it was read. */
export function asCopy({ headers, body }: NatsMessage, token: string): NatsMessage {
  const own = Object.entries(headers).filter(([name]) => !name.startsWith('Nats-'))
  return { headers: { ...copyId(token), ...Object.fromEntries(own) }, body }
}

export function dedupIdOf({ headers }: NatsMessage): string {
  return headers[DEDUP_ID] ?? ''
}

/** The header that identifies a copy. No message's id equals it: percent-encoding leaves no `%` before `co`. */
export function copyId(token: string): Headers {
  return { [DEDUP_ID]: escapeHeader(`%copy-${encodeURIComponent(token)}`) }
}

/** Early 2.9 servers look for their own headers anywhere in the block, and would obey one that a value only quotes. */
function escapeHeader(value: string): string {
  return value.includes('Nats-') ? value.replaceAll('Nats-', 'Nats%2D') : value
}

function headersOf(message: Message): Record<string, string> {
  const headers = toHeaders(message, DIALECT)
  // NATS has no property for the content type, and `toHeaders` leaves the default one out.
  headers['ce-datacontenttype'] ??= contentTypeOf(message)
  for (const name in headers) headers[name] = escapeHeader(headers[name] ?? '')
  return headers
}

/**
 * A retry or a redriven message, which the stream never drops as a duplicate. If a foreign message leaves no room for
 * the metadata that it has gained, it is compressed.
 */
export function encodeRetry(message: Message, maxPayload: number): NatsMessage {
  const token = randomUUID()
  const copy = encodeCopy(message, token)
  if (fits(copy, maxPayload)) return copy
  const block = formatHeaderBlock(copy.headers)
  return {
    headers: { ...copyId(token), [PACKED]: String(block.length) },
    body: deflateRawSync(Buffer.concat([block, copy.body])),
  }
}

export function fits({ headers, body }: NatsMessage, maxPayload: number): boolean {
  const bytes = headerBytes(headers)
  return bytes <= MAX_HEADER_BYTES && bytes + body.length <= maxPayload
}

/** Reads any producer's message, and never throws. */
export function decode(message: NatsMessage & { readonly subject?: string }, maxPayload: number): ReceivedMessage {
  const { headers, body } = PACKED in message.headers ? unpack(message, maxPayload) : message
  const decoded = fromHeaders(headers, body, DIALECT)
  const id = headers[DEDUP_ID]
  if (decoded.id !== undefined || !id || !id.isWellFormed()) return decoded
  return { ...decoded, deduplication: { id, subject: message.subject ?? '' } }
}

function unpack(packed: NatsMessage, maxPayload: number): NatsMessage {
  try {
    // Percent-encoding at most triples foreign headers, and Waybill's own metadata take less than MAX_HEADER_BYTES.
    const bytes = inflateRawSync(packed.body, { maxOutputLength: maxPayload + 4 * MAX_HEADER_BYTES })
    const bodyAt = Number(packed.headers[PACKED])
    return { headers: parseHeaderBlock(bytes.subarray(0, bodyAt)), body: bytes.subarray(bodyAt) }
  } catch {
    return packed
  }
}

/** Headers as Waybill stores them inside a body, when they do not fit beside it. */
export function formatHeaderBlock(headers: Headers): Buffer {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`)
  return Buffer.from(`NATS/1.0\r\n${lines.join('')}\r\n`)
}

/** What the reply subject of a delivery says about it. */
export interface Origin {
  readonly stream: string
  /** How often this message has been delivered. */
  readonly deliveries: number
  readonly streamSequence: number
  /** Counts the durable's deliveries, repeated ones included. */
  readonly deliverySequence: number
  /** When the stream stored the message, in nanoseconds. */
  readonly storedAt: string
}

/** `$JS.ACK.[domain.account.]stream.consumer.deliveries.stream-sequence.delivery-sequence.time.pending[.more]` */
const SHORT_ACK_SUBJECT = /^\$JS\.ACK\.([^.]+)\.[^.]+\.(\d+)\.(\d+)\.(\d+)\.(\d+)\.\d+$/
const FIRST_DELIVERY = /^\$JS\.ACK\.[^.]+\.[^.]+\.1\.\d+\.\d+\.\d+\.\d+$/
const LONG_ACK_SUBJECT = /^\$JS\.ACK\.[^.]+\.[^.]+\.([^.]+)\.[^.]+\.(\d+)\.(\d+)\.(\d+)\.(\d+)\./

export function originOf(ackSubject: string): Origin {
  const fields = SHORT_ACK_SUBJECT.exec(ackSubject) ?? LONG_ACK_SUBJECT.exec(ackSubject) ?? []
  return {
    stream: fields[1] ?? '',
    deliveries: Number(fields[2]),
    streamSequence: Number(fields[3]),
    deliverySequence: Number(fields[4]),
    storedAt: fields[5] ?? '',
  }
}

/** As `originOf` gives it, for the one field that every delivery needs. Most are first deliveries. */
export function deliveriesOf(ackSubject: string): number {
  return FIRST_DELIVERY.test(ackSubject) ? 1 : originOf(ackSubject).deliveries
}

/** A foreign message without a time counts as sent when its stream stored it. */
export function withSentAt(message: ReceivedMessage, ackSubject: string): ReceivedMessage {
  if (message.sentAt !== undefined) return message
  return { ...message, sentAt: Number(originOf(ackSubject).storedAt.slice(0, -6)) }
}
