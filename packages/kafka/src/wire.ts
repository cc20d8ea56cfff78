import { isUtf8 } from 'node:buffer'
import {
  contentTypeOf,
  decodeHeaderValue,
  encodeHeaderValue,
  fromHeaders,
  headersFrom,
  knownTime,
  toHeaders,
  type HeaderDialect,
  type Message,
  type ReceivedMessage,
} from 'waybill/transport'
import type { LogRecord, OutgoingRecord } from './client/index.js'

const DIALECT: HeaderDialect = { prefix: 'ce_', percentEncoded: false }

/**
 * A message in the binary mode of the CloudEvents Kafka binding. A tombstone's copy has an empty value and an attribute,
 * since compaction would remove a dead letter without a value.
 */
export function toRecord(message: Message, key: string | undefined): OutgoingRecord {
  const headers: Record<string, string | Buffer> = toHeaders(message, DIALECT)
  if (holdsBytes(message.headers)) {
    for (const [name, value] of Object.entries(headers)) headers[name] = encodeHeaderValue(value as string)
  }
  headers['content-type'] = contentTypeOf(message)
  return { key: key ?? null, value: message.body, headers }
}

function holdsBytes(headers: Message['headers']): boolean {
  for (const name in headers) if (headers[name]?.isWellFormed() === false) return true
  return false
}

/** Reads a message without using the record's key, which in a dead-letter topic is the `ref`. */
export function fromCopy({ headers, rawHeaders, value }: LogRecord): ReceivedMessage {
  // Copy the value, so that a message that is held for long does not keep its whole fetched batch in memory.
  const message = fromHeaders(rawHeaders ? exactly(rawHeaders) : headers, Buffer.from(value ?? []), DIALECT)
  return value === null ? { ...message, tombstone: true } : message
}

function exactly(rawHeaders: NonNullable<LogRecord['rawHeaders']>): Record<string, string> {
  return headersFrom(rawHeaders.map(([name, value]) => [name, value === null ? '' : decodeHeaderValue(value)]))
}

export function fromRecord(record: LogRecord): ReceivedMessage {
  const message = fromCopy(record)
  const key = message.key ?? (record.key?.length ? keyText(record.key) : undefined)
  const sentAt = message.sentAt ?? knownTime(record.createdAt)
  return key === message.key && sentAt === message.sentAt ? message : { ...message, key, sentAt }
}

/** A foreign key may be any bytes. Those that are not UTF-8 become hex, so that two different keys stay different. */
export function keyText(key: Buffer): string {
  return key.toString(isUtf8(key) ? 'utf8' : 'hex')
}
