import type { Store, Transaction } from '@waybill/core'
import { ignore } from '@waybill/core/internal'
import { postgresStore } from '@waybill/postgres'
import { createRequire } from 'node:module'
import type * as pg from 'pg'

/** One process's connections to a run's Postgres schema, which has the name of the run's namespace. */
export class Database {
  private readonly pool: pg.Pool

  constructor(
    url: string,
    private readonly schema: string,
  ) {
    // Only a target with Postgres needs the client, so the bundle must neither hold nor import it.
    const { Pool } = createRequire(import.meta.url)('pg') as typeof pg
    // The timeout also covers the wait for a free connection, which is long on a busy machine.
    this.pool = new Pool({ connectionString: url, connectionTimeoutMillis: 40_000 })
    this.pool.on('error', ignore)
  }

  store({ relay }: { relay: boolean }): Store {
    return postgresStore(this.pool, { schema: this.schema, relay })
  }

  async create(): Promise<void> {
    await this.pool.query(`create schema ${this.schema}; create table ${this.schema}.commits (name text not null)`)
  }

  /** Writes the transaction's name in it, so that Postgres itself can say later whether it committed. */
  async sign(tx: Transaction, name: string): Promise<void> {
    await tx.query(`insert into ${this.schema}.commits values ($1)`, [name])
  }

  /** The names of the transactions that have committed since the last call. */
  async takeCommits(): Promise<string[]> {
    const { rows } = await this.pool.query<{ name: string }>(`delete from ${this.schema}.commits returning name`)
    return rows.map(({ name }) => name)
  }

  async transaction(
    name: string,
    end: 'commit' | 'rollback',
    work: (tx: Transaction) => Promise<unknown>,
  ): Promise<void> {
    const client = await this.pool.connect()
    let ended = false
    try {
      await client.query('begin')
      await this.sign(client, name)
      await work(client)
      await client.query(end)
      ended = true
    } finally {
      client.release(!ended)
    }
  }

  async drop(): Promise<void> {
    await this.pool.query(`drop schema if exists ${this.schema} cascade`)
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end()
  }
}
