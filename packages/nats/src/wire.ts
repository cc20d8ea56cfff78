import { randomUUID } from 'node:crypto'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { fromHeaders, toHeaders, type HeaderDialect, type Message, type ReceivedMessage } from '@waybill/core/transport'
import { readHead, writeHead, type Frame } from './client/message.js'
import { MAX_HEADER_BYTES } from './limits.js'

const DIALECT: HeaderDialect = { prefix: 'ce-', percentEncoded: true }

/** Marks a body that is a whole message, deflated. The value is the length of that message's header block. */
const PACKED = 'ce-waybillpacked'

/**
 * A first send, which the stream drops if it has just seen the id. A stream that several contracts share must get a
 * `scope` from each, or it would drop one's message for the id of another's.
 */
export function encode(message: Message, scope = ''): Frame {
  const headers = headersOf(message)
  // The percent-encoded id: the server trims a value, and that would merge ids which differ only in white space.
  return { head: writeHead(headers, scope + (headers['ce-id'] ?? '')), body: message.body }
}

/** For Core NATS, which knows no duplicates. */
export function encodeTransient(message: Message): Frame {
  return { head: writeHead(headersOf(message)), body: message.body }
}

/** A copy of a message, which the stream drops only if it has just seen this `token`. */
export function encodeCopy(message: Message, token: string): Frame {
  return { head: writeHead(headersOf(message), copyId(token)), body: message.body }
}

/** It equals no message's id, since percent-encoding leaves no `%` before a letter past F. */
export function copyId(token: string): string {
  return `%copy-${encodeURIComponent(token)}`
}

function headersOf(message: Message): Record<string, string> {
  const headers = toHeaders(message, DIALECT)
  headers['ce-datacontenttype'] = 'application/json'
  return headers
}

/**
 * A retry or a redriven message, which the stream never drops. A foreign message may leave no room for the metadata
 * that it has gained, and is then compressed, which JSON always allows.
 */
export function encodeRetry(message: Message, maxPayload: number): Frame {
  const token = randomUUID()
  const frame = encodeCopy(message, token)
  if (fits(frame, maxPayload)) return frame
  return {
    head: writeHead({ [PACKED]: String(frame.head.length) }, copyId(token)),
    body: deflateRawSync(Buffer.concat([Buffer.from(frame.head), frame.body])),
  }
}

export function fits({ head, body }: Frame, maxPayload: number): boolean {
  return head.length <= MAX_HEADER_BYTES && head.length + body.length <= maxPayload
}

/** Reads any producer's message, and never throws. */
export function decode({ head, body }: Frame, maxPayload: number): ReceivedMessage {
  const headers = readHead(head)
  const inner = PACKED in headers ? unpack(body, Number(headers[PACKED]), maxPayload) : undefined
  return inner ? fromHeaders(readHead(inner.head), inner.body, DIALECT) : fromHeaders(headers, body, DIALECT)
}

function unpack(packed: Uint8Array, headLength: number, maxPayload: number): Frame | undefined {
  try {
    // Percent-encoding at most triples foreign headers, and Waybill's own metadata take less than one of those.
    const bytes = inflateRawSync(packed, { maxOutputLength: maxPayload + 4 * MAX_HEADER_BYTES })
    return { head: bytes.toString('utf8', 0, headLength), body: bytes.subarray(headLength) }
  } catch {
    return undefined
  }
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

/** A foreign message that tells no time counts as sent when its stream stored it. */
export function withSentAt(message: ReceivedMessage, ackSubject: string): ReceivedMessage {
  if (message.sentAt !== undefined) return message
  return { ...message, sentAt: Number(originOf(ackSubject).storedAt.slice(0, -6)) }
}
