import { hasCode, type StoreContext } from '@waybill/core/storage'
import { readEnvelope } from './envelope.js'
import type { Row } from './outbox.js'

/** What became of a batch. A row that is in no list is still waiting. */
export interface Forwarded {
  readonly sent: Row[]
  /** Rows that the broker will never accept. */
  readonly refused: { readonly row: Row; readonly id: string | undefined; readonly error: unknown }[]
  /** Failures that may pass. */
  readonly errors: unknown[]
}

/**
 * Sends all keys at once, and the rows of one key each after the one before is confirmed. A key stops at its first
 * failure, and no row begins once `wanted` says no.
 */
export async function forwardRows(
  rows: readonly Row[],
  forward: StoreContext['forward'],
  wanted: () => boolean,
): Promise<Forwarded> {
  const result: Forwarded = { sent: [], refused: [], errors: [] }
  const lines = new Map<string | Row, (ReturnType<typeof readEnvelope> & { row: Row })[]>()
  for (const row of rows) {
    try {
      const entry = { row, ...readEnvelope(row.envelope, row.body) }
      const line = lines.get(entry.message.key ?? row) ?? []
      line.push(entry)
      lines.set(entry.message.key ?? row, line)
    } catch (error) {
      result.refused.push({ row, id: undefined, error })
    }
  }
  await Promise.all(
    [...lines.values()].map(async (line) => {
      for (const { row, channel, message } of line) {
        if (!wanted()) return
        try {
          await forward(channel, message)
          result.sent.push(row)
        } catch (error) {
          if (isFinal(error)) result.refused.push({ row, id: message.id, error })
          else result.errors.push(error)
          return
        }
      }
    }),
  )
  return result
}

function isFinal(error: unknown): boolean {
  return hasCode(error, 'SEND_REFUSED', 'PAYLOAD_TOO_LARGE', 'TOPOLOGY_CONFLICT', 'UNSUPPORTED')
}
