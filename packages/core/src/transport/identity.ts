import { createHash } from 'node:crypto'
import type { Channel } from '../contracts/channel.js'
import { existingOn } from '../contracts/existing.js'
import type { IdScope, Message } from './spi/message.js'

/** The source that the core gives to a foreign message that names none. */
export const UNKNOWN_SOURCE = 'unknown'

const URI_DELIMITER = /[/:]/

/**
 * Tells Waybill's own messages from other producers' CloudEvents, which have the same attributes. A message that states
 * no scope is Waybill's if it is on Waybill's own resource, has the contract's type, and has no URI as its source.
 */
export function idScopeOf({ idScope, type, source }: Message, channel: Channel, transport: string): IdScope {
  if (idScope !== undefined) return idScope
  if (source === UNKNOWN_SOURCE) return 'contract'
  const isOwn = type === channel.contract && !URI_DELIMITER.test(source) && existingOn(channel, transport) === undefined
  return isOwn ? 'contract' : 'source'
}

/** Sets `idScope` on one of Waybill's own messages, where a receiver would otherwise take it for a foreign one. */
export function markedAsOwn(message: Message, channel: Channel, transport: string): Message {
  return idScopeOf(message, channel, transport) === 'contract' ? message : { ...message, idScope: 'contract' }
}

/**
 * What a broker that drops repeated sends must compare, in place of the id. Two types of a channel may share an id, and
 * a request that is asked again needs a reply again. It is the id itself, or else 64 hex digits.
 */
export function deduplicationIdOf({ id, type, replyTo }: Message, { contract }: Channel): string {
  if (type === contract && replyTo === undefined) return id
  return createHash('sha256')
    .update(JSON.stringify([type, id, replyTo]))
    .digest('hex')
}
