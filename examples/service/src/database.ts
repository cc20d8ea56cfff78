import pg from 'pg'
import { config } from './config.js'

export const pool = new pg.Pool({ connectionString: config.DATABASE_URL, connectionTimeoutMillis: 5000 })

// A connection that breaks emits an error, which would end the process if nothing listened. Its queries reject anyway.
pool.on('error', () => undefined)
pool.on('connect', (client) => client.on('error', () => undefined))

export async function transaction<T>(work: (tx: pg.PoolClient) => Promise<T>): Promise<T> {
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
