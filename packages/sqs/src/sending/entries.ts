import { randomUUID } from 'node:crypto'
import type { Failure, Message } from '@waybill/core/transport'
import { deduplicationId, groupId } from '../topology/names.js'
import { pack, repack, type Packed, type RawMessage } from '../wire.js'

/** One entry of a send or publish request. */
export interface Entry extends Packed {
  readonly group?: string | undefined
  readonly deduplicationId?: string
  readonly delaySeconds?: number
}

/** The message's id is its deduplication id, so a resend of one that did land cannot land again behind its successor. */
export function liveEntry(message: Message, ordered: boolean, maxBytes: number): Entry {
  const packed = pack(message, maxBytes)
  if (!ordered) return { ...packed, group: packed.note }
  return { ...packed, group: groupId(message.key ?? message.id), deduplicationId: deduplicationId(message.id) }
}

/** Adds attributes for other services to read. The message's header of the same name overrides a value. */
export function withAttributes(entry: Entry, { headers }: Message, labels: readonly [string, string][]): Entry {
  if (labels.length === 0) return entry
  const attributes = { ...entry.attributes }
  let { bytes } = entry
  for (const [name, fallback] of labels) {
    const StringValue = (Object.hasOwn(headers, name) && headers[name]) || fallback
    attributes[name] = { DataType: 'String', StringValue }
    bytes += Buffer.byteLength(`${name}String${StringValue}`)
  }
  return { ...entry, attributes, bytes }
}

/** SQS remembers a deduplication id for five minutes even after the message is gone, so a redrive needs a new one. */
export function requeuedEntry(message: Message, ordered: boolean, maxBytes: number): Entry {
  const entry = liveEntry(message, ordered, maxBytes)
  return ordered ? { ...entry, deduplicationId: randomUUID() } : entry
}

/** A waiting message's next copy. */
export function forwardedEntry(raw: RawMessage, delaySeconds: number): Entry {
  return { ...repack(raw), group: raw.Attributes?.MessageGroupId, delaySeconds }
}

/**
 * Each letter is a group of its own, since a scan that holds one letter is shown no other of its group. That
 * goes for two copies of one letter too.
 */
export function deadLetterEntry(letter: Message & { failure: Failure }, ordered: boolean, maxBytes: number): Entry {
  const packed = pack(letter, maxBytes)
  if (!ordered) return { ...packed, group: packed.note }
  return { ...packed, group: packed.note ?? randomUUID(), deduplicationId: randomUUID() }
}
