import { randomUUID } from 'node:crypto'
import type { SqsMessage } from '../client/types.js'

/** What `positionOf` reads beside `SentTimestamp`. */
export const POSITION_ATTRIBUTES = ['SequenceNumber', 'MessageDeduplicationId'] as const

const TIME_DIGITS = 15
/** A sequence number has 128 bits. */
const SEQUENCE_DIGITS = 39
const POSITION = new RegExp(`^\\d{${TIME_DIGITS}}\\.\\d{${SEQUENCE_DIGITS}}(?=\\.)`)

/**
 * When a dead letter was first stored, as text that sorts in that order. It comes from AWS's clock, because `failedAt`
 * comes from the clocks of all the workers that have had the key. AWS promises rising sequence numbers only within a
 * group, and each dead letter is a group of its own, so the sequence number decides only within a millisecond.
 */
export function positionOf({ Attributes = {} }: SqsMessage): string {
  const { SentTimestamp = '', SequenceNumber = '', MessageDeduplicationId = '' } = Attributes
  const [original] = POSITION.exec(MessageDeduplicationId) ?? []
  return original ?? `${SentTimestamp.padStart(TIME_DIGITS, '0')}.${SequenceNumber.padStart(SEQUENCE_DIGITS, '0')}`
}

/** Keeps the original's position for a copy. Unlike an attribute, this id does not count towards the message's size. */
export function deduplicationIdOfCopy(position: string): string {
  return `${position}.${randomUUID()}`
}
