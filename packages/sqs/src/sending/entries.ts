import { randomUUID } from 'node:crypto'
import { deduplicationIdOf, type Channel, type Failure, type Message } from 'waybill/transport'
import type { RawMessage } from '../client/types.js'
import { deduplicationId, groupId } from '../topology/names.js'
import { pack, repack, type Packed } from '../wire.js'

/** One entry of a send or publish request. */
export interface Entry extends Packed {
  readonly deduplicationId?: string
  readonly delaySeconds?: number
}

/** A resend has the same deduplication id, so a stored message cannot land again behind its successor. */
export function liveEntry(message: Message, channel: Channel, maxBytes: number): Entry {
  const packed = pack(message, maxBytes)
  if (!channel.ordered) return packed
  const id = deduplicationId(deduplicationIdOf(message, channel))
  return { ...packed, groupId: groupId(message.key ?? message.id), deduplicationId: id }
}

/** Adds attributes for other services to read. The message's header of the same name overrides a default value. */
export function withAttributes(entry: Entry, { headers }: Message, defaults: readonly [string, string][]): Entry {
  if (defaults.length === 0) return entry
  const attributes = { ...entry.attributes }
  let { bytes } = entry
  for (const [name, fallback] of defaults) {
    const StringValue = (Object.hasOwn(headers, name) && headers[name]) || fallback
    attributes[name] = { DataType: 'String', StringValue }
    bytes += Buffer.byteLength(`${name}String${StringValue}`)
  }
  return { ...entry, attributes, bytes }
}

/** SQS remembers a deduplication id for five minutes even after the message is gone, so a redrive needs a new one. */
export function requeuedEntry(message: Message, channel: Channel, maxBytes: number): Entry {
  const entry = liveEntry(message, channel, maxBytes)
  return channel.ordered ? { ...entry, deduplicationId: randomUUID() } : entry
}

/** The next copy of a message in a wait queue. */
export function forwardedEntry(raw: RawMessage, delaySeconds: number): Entry {
  return { ...repack(raw), groupId: raw.Attributes?.MessageGroupId, delaySeconds }
}

/** On FIFO each copy of a dead letter is a group of its own, since a hidden message hides the rest of its group. */
export function deadLetterEntry(message: Message & { failure: Failure }, ordered: boolean, maxBytes: number): Entry {
  const packed = pack(message, maxBytes)
  return ordered ? { ...packed, groupId: packed.groupId ?? randomUUID(), deduplicationId: randomUUID() } : packed
}
