import { isUtf8 } from 'node:buffer'
import {
  contentTypeOf,
  fromHeaders,
  knownTime,
  toHeaders,
  type HeaderDialect,
  type Message,
  type ReceivedMessage,
} from 'waybill/transport'
import type { LogRecord, OutgoingRecord } from './client/index.js'
import { inBinaryMode } from './structured-mode.js'

const DIALECT: HeaderDialect = { prefix: 'ce_', percentEncoded: false }

/**
 * A message in the binary mode of the CloudEvents Kafka binding. A tombstone's copy has an empty value and an attribute,
 * since compaction would remove a dead letter without a value.
 */
export function toRecord(message: Message, key: string | undefined): OutgoingRecord {
  const headers = toHeaders(message, DIALECT)
  headers['content-type'] = contentTypeOf(message)
  return { key: key ?? null, value: message.body, headers }
}

/** Reads a message without using the record's key, which in a dead-letter topic is the `ref`. */
export function fromCopy({ headers, value }: Pick<LogRecord, 'headers' | 'value'>): ReceivedMessage {
  // Copy the value, so that a message that is held for long does not keep its whole fetched batch in memory.
  const message = fromHeaders(headers, Buffer.from(value ?? []), DIALECT)
  return value === null ? { ...message, tombstone: true } : message
}

export function fromRecord(record: LogRecord): ReceivedMessage {
  const message = fromCopy(inBinaryMode(record))
  const key = message.key ?? (record.key?.length ? keyText(record.key) : undefined)
  const sentAt = message.sentAt ?? knownTime(record.createdAt)
  return key === message.key && sentAt === message.sentAt ? message : { ...message, key, sentAt }
}

/** A foreign key may be any bytes. Those that are not UTF-8 become hex, so that two different keys stay different. */
export function keyText(key: Buffer): string {
  return key.toString(isUtf8(key) ? 'utf8' : 'hex')
}
