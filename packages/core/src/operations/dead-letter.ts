import type { StoredLetter } from '../transport/spi/dead-letters.js'
import type { DeadLetterReason } from '../transport/spi/message.js'

/** A message that could not be handled. */
export interface DeadLetter {
  /** Names this letter alone. Several letters can share an `id`. */
  readonly ref: string
  readonly id: string
  readonly key: string | undefined
  readonly reason: DeadLetterReason
  /** The last error's message, up to 2 KiB. */
  readonly error: string
  /** How many times the handler ran. */
  readonly attempts: number
  readonly failedAt: Date
  /** Absent for a foreign message that the broker moved itself. */
  readonly sentAt: Date | undefined
  /** The expiry that the message itself carries. */
  readonly expiresAt: Date | undefined
  readonly headers: Readonly<Record<string, string>>
  /** The bytes that arrived. */
  readonly body: Uint8Array
}

export function toDeadLetter({ message }: StoredLetter): DeadLetter {
  const { failure, id = failure.ref, key, sentAt, expiresAt, headers, body } = message
  const dates = { failedAt: new Date(failure.failedAt), sentAt: dateOf(sentAt), expiresAt: dateOf(expiresAt) }
  return { ...failure, ...dates, id, key, headers: { ...headers }, body }
}

function dateOf(time: number | undefined): Date | undefined {
  return time === undefined ? undefined : new Date(time)
}
