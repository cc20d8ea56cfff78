import type { Operator } from '@waybill/core/operating'
import type { OutboxRows } from '../protocol.js'
import type { Redact } from './redaction.js'

const MAX_ROWS = 20

/** The oldest rows that will not move without an operator. */
export function stuckRowsOf({ outbox }: Operator, redact: Redact): Promise<OutboxRows[]> {
  async function rowsIn(state: OutboxRows['state']): Promise<OutboxRows> {
    const rows: OutboxRows['rows'][number][] = []
    for await (const row of outbox?.list({ states: [state], bodies: false }) ?? []) {
      if (rows.length === MAX_ROWS) return { state, more: true, rows }
      const { position, contract, id, key, address, error } = row
      const ageMs = Math.max(0, Date.now() - row.createdAt.getTime())
      rows.push({ position, contract, id, key, ageMs, address, error: error && redact(error) })
    }
    return { state, more: false, rows }
  }
  return Promise.all([rowsIn('set-aside'), rowsIn('stranded')])
}
