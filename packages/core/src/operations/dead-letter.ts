import type { StoredLetter } from '../transport/spi/dead-letters.js'
import type { DeadLetterReason, Message } from '../transport/spi/message.js'

/** A message that could not be handled. */
export interface DeadLetter {
  /** Names this letter alone. Several letters can share an `id`. */
  readonly ref: string
  readonly id: string
  readonly key: string | undefined
  /** The type that the message names: its contract's name, or one of a channel's types. */
  readonly type: string | undefined
  /** As a handler's `ctx.correlationId`. */
  readonly correlationId: string
  /** Set if the letter parks its key: how many messages wait behind it. */
  readonly parked?: number
  readonly reason: DeadLetterReason
  /** The last error's message, up to 2 KiB. */
  readonly error: string
  /** How many times the handler ran. */
  readonly attempts: number
  /** How many times the message was redriven before this failure. Absent if never. */
  readonly redrives?: number
  readonly failedAt: Date
  /** Absent for a foreign message that the broker moved itself. */
  readonly sentAt: Date | undefined
  /** The expiry that the message itself carries. */
  readonly expiresAt: Date | undefined
  readonly headers: Readonly<Record<string, string>>
  /** Absent for `application/json`, and if the producer named none. */
  readonly contentType?: string
  /** How another producer compressed `body`. */
  readonly contentEncoding?: string
  /** Set if the message has no body at all, as a Kafka record with no value. */
  readonly tombstone?: boolean
  /** The bytes that arrived. */
  readonly body: Uint8Array
}

/** A letter in the middle of a scan, on the broker or in the store. */
export interface OpenLetter extends Pick<StoredLetter, 'message'> {
  readonly parked?: number
  /** Each answers false if someone else has redriven or purged the letter. */
  redrive(message: Message, ignoreExpiry: boolean): Promise<boolean>
  remove(): Promise<boolean>
}

export function toDeadLetter({ message, parked }: Pick<OpenLetter, 'message' | 'parked'>): DeadLetter {
  const { failure, id = failure.ref, key, type, correlationId = id, sentAt, expiresAt, headers, body } = message
  const dates = { failedAt: new Date(failure.failedAt), sentAt: dateOf(sentAt), expiresAt: dateOf(expiresAt) }
  const letter = { ...failure, ...dates, id, key, type, correlationId, headers: { ...headers }, body }
  const { redrives, contentType, contentEncoding, tombstone } = message
  const present = Object.entries({ parked, redrives, contentType, contentEncoding, tombstone }).filter(
    ([, value]) => value !== undefined,
  )
  return present.length === 0 ? letter : { ...letter, ...Object.fromEntries(present) }
}

function dateOf(time: number | undefined): Date | undefined {
  return time === undefined ? undefined : new Date(time)
}
