import { isMessageFault, type OutboxBroker } from '@waybill/core/storage'
import { readEnvelope } from './envelope.js'
import type { Row } from './outbox.js'

/** What became of a batch. A row that is in no list is still waiting. */
export interface Forwarded {
  readonly sent: Row[]
  /** Rows that cannot be sent for a fault of their own. */
  readonly invalid: { readonly row: Row; readonly id: string | undefined; readonly error: unknown }[]
  /** Failures of the channel, the broker or this relay, which may pass. */
  readonly errors: unknown[]
}

/**
 * Sends all keys at once, and the rows of one key each after the one before is confirmed. A key stops at its first
 * failure, and no row starts once `mayContinue` returns false.
 */
export async function forwardRows<R extends Row>(
  rows: readonly R[],
  brokerOf: (row: R) => Pick<OutboxBroker, 'forward'>,
  mayContinue: () => boolean,
): Promise<Forwarded> {
  const result: Forwarded = { sent: [], invalid: [], errors: [] }
  const sequences: R[][] = []
  const rowsByKey = new Map<string | null, R[]>()
  for (const row of rows) {
    const rowsOfKey = rowsByKey.get(row.keyHash)
    if (rowsOfKey !== undefined) rowsOfKey.push(row)
    else {
      const sequence = [row]
      sequences.push(sequence)
      if (row.keyHash !== null) rowsByKey.set(row.keyHash, sequence)
    }
  }
  await Promise.all(
    sequences.map(async (rowsOfKey) => {
      for (const row of rowsOfKey) {
        if (!mayContinue()) return
        let id: string | undefined
        try {
          const { channel, message, migrates } = readEnvelope(row.envelope, row.body)
          id = message.id
          await brokerOf(row).forward(channel, message, migrates)
          result.sent.push(row)
        } catch (error) {
          const isDamaged = id === undefined
          if (isDamaged || isMessageFault(error)) result.invalid.push({ row, id, error })
          else result.errors.push(error)
          return
        }
      }
    }),
  )
  return result
}
