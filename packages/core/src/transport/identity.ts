import { createHash } from 'node:crypto'
import type { Channel } from '../contracts/channel.js'
import { existingOn } from '../contracts/existing.js'
import { rememberingLast } from '../support/remembering-last.js'
import type { IdScope, Message } from './spi/message.js'

/** The source that the core gives to a foreign message that names none. */
export const UNKNOWN_SOURCE = 'unknown'

/** What RFC 3986 allows anywhere in the path of a relative reference, and so in a source. */
const PATH = /^(?!\/\/)[\w.~!$&'()*+,;=@/-]*$/
/** A name such as `urn:acme:billing` or `https://acme.example:8443/billing`. */
const ABSOLUTE_URI = /^[a-z][a-z\d+.-]*:(\/\/[\w.-]+(:\d+)?(?=\/|$)|(?!\/\/|$))[\w.~!$&'()*+,;=:@/-]*$/i

// Nearly every message of a process has the same source as the one before.
const isPath = rememberingLast((source: string) => PATH.test(source))
const hasUriDelimiter = rememberingLast((source: string) => /[/:]/.test(source))

/** CloudEvents demands a URI-reference as the source, and a service may have any name. */
export function asUriReference(service: string): string {
  return PATH.test(service) || ABSOLUTE_URI.test(service) ? service : encodeURIComponent(service.toWellFormed())
}

/**
 * Tells Waybill's own messages from other producers' CloudEvents, which have the same attributes. A message that states
 * no scope is Waybill's if it is on Waybill's own resource, has the contract's type, and has no URI as its source.
 */
export function idScopeOf({ idScope, type, source }: Message, channel: Channel, transport: string): IdScope {
  if (idScope !== undefined) return idScope
  if (source === UNKNOWN_SOURCE) return 'contract'
  const isOwn = type === channel.contract && !hasUriDelimiter(source) && existingOn(channel, transport) === undefined
  return isOwn ? 'contract' : 'source'
}

/**
 * Sets `idScope` on one of Waybill's own messages, where a receiver would otherwise take it for a foreign one, or
 * where its source has to be written in another form.
 */
export function markedAsOwn(message: Message, channel: Channel, transport: string): Message {
  const isPlain = idScopeOf(message, channel, transport) === 'contract' && isPath(message.source)
  return isPlain ? message : { ...message, idScope: 'contract' }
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
