import { createHash, randomUUID } from 'node:crypto'
import type { Clock } from '../../support/clock.js'
import { UNKNOWN_SOURCE } from '../../transport/identity.js'
import type { Message, ReceivedMessage } from '../../transport/spi/message.js'

/** Marks an id that is only a placeholder for the contract's, so that the real id is worked out after a redrive. */
export const PLACEHOLDER_ID = 'waybill-unidentified:'

/**
 * Takes the id by which a producer had the broker drop repeats as the message's own. Only a message with the same subject
 * and body is then the same, so that a producer which uses the id again loses nothing.
 */
export function withDeduplicationId(message: ReceivedMessage): ReceivedMessage {
  const { deduplication, body } = message
  if (deduplication === undefined) return message
  const digest = createHash('sha256')
    .update(JSON.stringify([deduplication.subject, message.type, message.source]))
    .update(body)
    .digest('hex')
  return { ...message, id: deduplication.id, source: `sha256:${digest}`, idScope: 'source' }
}

/** Fills in the attributes that a foreign producer left out. */
export function withDefaults(
  message: ReceivedMessage,
  id: string | undefined,
  type: string,
  clock: Pick<Clock, 'now'>,
): Message {
  if (isComplete(message)) return message
  return {
    ...message,
    id: message.id ?? id ?? PLACEHOLDER_ID + randomUUID(),
    type: message.type ?? type,
    source: message.source ?? UNKNOWN_SOURCE,
    idScope: message.idScope ?? idScopeBeforeDefaults(message),
    sentAt: message.sentAt ?? clock.now(),
  }
}

/** A retry or dead letter does not show which attributes were filled in, so the message states its id's scope. */
function idScopeBeforeDefaults({ id, type, source }: ReceivedMessage): Message['idScope'] {
  if (source === undefined) return undefined
  if (id === undefined) return 'contract'
  return type === undefined ? 'source' : undefined
}

function isComplete(message: ReceivedMessage): message is Message {
  const { id, type, source, sentAt } = message
  return id !== undefined && type !== undefined && source !== undefined && sentAt !== undefined
}
