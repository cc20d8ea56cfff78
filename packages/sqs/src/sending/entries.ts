import { randomUUID } from 'node:crypto'
import { deduplicationIdOf, type Channel, type Failure, type Message } from 'waybill/transport'
import type { RawMessage } from '../client/types.js'
import { deduplicationId, groupId } from '../topology/names.js'
import { pack, repack, withAttribute, type Packed } from '../wire.js'

/** One entry of a send or publish request. */
export interface Entry extends Packed {
  readonly deduplicationId?: string
  readonly delaySeconds?: number
}

/** A resend has the same deduplication id, so a stored message cannot land again behind its successor. */
export function liveEntry(message: Message, channel: Channel, maxBytes: number): Entry {
  return inGroup(pack(message, channel, maxBytes, 'send'), message, channel)
}

function inGroup(packed: Packed, message: Message, channel: Channel): Entry {
  if (!channel.ordered) return packed
  const id = deduplicationId(deduplicationIdOf(message, channel))
  return { ...packed, groupId: groupId(message.key ?? message.id), deduplicationId: id }
}

/** Adds attributes for other services to read. The message's header of the same name overrides a default value. */
export function withAttributes(entry: Entry, { headers }: Message, defaults: readonly [string, string][]): Entry {
  for (const [name, fallback] of defaults) {
    const value = (Object.hasOwn(headers, name) && headers[name]) || fallback
    if (value !== '') entry = withAttribute(entry, name, value)
  }
  return entry
}

/** SQS remembers a deduplication id for five minutes even after the message is gone, so a redrive needs a new one. */
export function requeuedEntry(message: Message, channel: Channel, maxBytes: number): Entry {
  const entry = inGroup(pack(message, channel, maxBytes), message, channel)
  return channel.ordered ? { ...entry, deduplicationId: randomUUID() } : entry
}

/** The next copy of a message in a wait queue. */
export function forwardedEntry(raw: RawMessage, delaySeconds: number): Entry {
  return { ...repack(raw), groupId: raw.Attributes?.MessageGroupId, delaySeconds }
}

/** On FIFO each copy of a dead letter is a group of its own, since a hidden message hides the rest of its group. */
export function deadLetterEntry(message: Message & { failure: Failure }, channel: Channel, maxBytes: number): Entry {
  const packed = pack(message, channel, maxBytes)
  return channel.ordered
    ? { ...packed, groupId: packed.groupId ?? randomUUID(), deduplicationId: randomUUID() }
    : packed
}
