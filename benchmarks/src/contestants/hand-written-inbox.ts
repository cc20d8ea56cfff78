import type { Pool } from 'pg'
import { transaction } from '../trial/database.js'
import type { Payment } from '../trial/payment.js'
import type { Trial } from '../trial/trial.js'
import type { Send } from './contestant.js'
import { bare } from './index.js'

export type Effect = (tx: Pick<Pool, 'query'>, payment: Payment) => Promise<void>

/** Begin, a prepared insert, the effect, commit, acknowledge, on every connection of the pool at once. */
export async function withHandWrittenInbox(trial: Trial, pool: Pool, effect: Effect): Promise<Send> {
  await pool.query(`create table ${trial.name}.inbox (id text primary key)`)
  const claim = { name: 'claim', text: `insert into ${trial.name}.inbox values ($1) on conflict do nothing` }
  const handle = (payment: Payment, id?: string): Promise<void> =>
    transaction(pool, async (tx) => {
      const { rowCount } = await tx.query({ ...claim, values: [id] })
      if (rowCount === 1) await effect(tx, payment)
    })
  return bare(trial, handle, {})
}
