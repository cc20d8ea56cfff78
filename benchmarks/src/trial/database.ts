import { setTimeout as sleep } from 'node:timers/promises'
import type { Pool, PoolClient } from 'pg'
import type { Trial } from './trial.js'

/** A pool with pg's defaults, and a schema named after the trial. pg is loaded only by the trials that need it. */
export async function openDatabase(trial: Trial): Promise<Pool> {
  if (trial.postgresUrl === undefined) throw new Error(`${trial.scenario} must declare that it needs Postgres.`)
  const { default: pg } = await import('pg')
  const pool = new pg.Pool({ connectionString: trial.postgresUrl })
  trial.defer(() => pool.end())
  await pool.query(`create schema ${trial.name}`)
  trial.defer(() => pool.query(`drop schema ${trial.name} cascade`))
  return pool
}

export async function transaction<T>(pool: Pool, work: (tx: PoolClient) => Promise<T>): Promise<T> {
  const tx = await pool.connect()
  try {
    await tx.query('begin')
    const result = await work(tx)
    await tx.query('commit')
    return result
  } catch (error) {
    await tx.query('rollback')
    throw error
  } finally {
    tx.release()
  }
}

/** Rejects unless the `total` of `select` comes to `sent`. The last few transactions are still open when their handlers report. */
export async function expectCommitted(pool: Pool, select: string, sent: number): Promise<void> {
  for (let tries = 1; ; tries++) {
    const { rows } = await pool.query<{ total: number }>(select)
    if (rows[0]?.total === sent) return
    if (tries === 100) throw new Error(`${sent} payments had ${String(rows[0]?.total)} effects.`)
    await sleep(50)
  }
}
