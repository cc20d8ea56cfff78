import type { PGlite } from '@electric-sql/pglite'
import pg from 'pg'
import { afterAll, onTestFinished } from 'vitest'
import { command, createBus, event, type BusOptions, type TransactionalBus } from 'waybill'
import { postgresStore, type Database, type PostgresStoreOptions } from 'waybill/postgres'
import { ignore } from '@waybill/core/internal'
import { z } from 'zod'
import { Fixture, stoppedAfterTest } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'

export const Charge = command('bank.charge', { schema: z.object({ n: z.int() }), id: ({ n }) => `charge-${n}` })
export const Charged = event('bank.charged', { schema: z.object({ n: z.int() }) })
export const Entry = command('bank.entry', {
  schema: z.object({ account: z.string(), n: z.int(), note: z.string().optional() }),
  orderBy: ({ account }) => account,
})

export const ONE_TRY = { delivery: 'effectively-once', retry: { attempts: 1 } } as const

/** What `pg` and PGlite have in common. */
export interface Sql {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>
}

/** A sample application with a schema of its own. That holds Waybill's tables, and `bookings` for handlers to write to. */
export class Bank extends Fixture {
  readonly schema = this.namespace

  private constructor(readonly database: Database) {
    super()
  }

  static async on(database: Database): Promise<Bank> {
    const bank = new Bank(database)
    await bank.rows(`create schema ${bank.schema}`)
    onTestFinished(() => bank.rows(`drop schema ${bank.schema} cascade`).then(ignore))
    await bank.rows(`create table ${bank.schema}.bookings (n integer not null)`)
    return bank
  }

  /** A bus with a store, not yet started. */
  busWithStore(
    store: PostgresStoreOptions = {},
    { database = this.database, ...options }: Partial<BusOptions> & { database?: Database } = {},
  ): TransactionalBus<Sql> {
    const settings = { ...this.options, ...options, store: postgresStore(database, { schema: this.schema, ...store }) }
    return stoppedAfterTest(createBus(settings))
  }

  book(tx: Sql, n: number): Promise<unknown> {
    return tx.query(`insert into ${this.schema}.bookings values ($1)`, [n])
  }

  async bookings(): Promise<number[]> {
    return (await this.rows<{ n: number }>(`select n from ${this.schema}.bookings order by n`)).map(({ n }) => n)
  }

  async count(table: 'inbox' | 'outbox'): Promise<number> {
    return (await this.rows(`select 1 from ${this.schema}.waybill_${table}`)).length
  }

  async rows<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.database.query(text, values)).rows as Row[]
  }

  /** A transaction of the application's own. */
  async transaction<T>(work: (tx: Sql) => Promise<T>): Promise<T> {
    if ('transaction' in this.database) return this.database.transaction(work)
    const client = await this.database.connect()
    try {
      await client.query('begin')
      const result = await work(client)
      await client.query('commit')
      return result
    } catch (error) {
      await client.query('rollback')
      throw error
    } finally {
      client.release(false)
    }
  }

  /** Collects the `Charged` events that a service without a store receives from now on. */
  async receipts(): Promise<number[]> {
    const seen: number[] = []
    const bus = this.bus({ service: 'receipts' })
    bus.subscribe(Charged, { delivery: 'at-least-once' }, ({ n }) => seen.push(n))
    await bus.start()
    return seen
  }

  /** Collects the `Entry` commands that a service without a store receives. */
  async entries(options: Partial<BusOptions> = {}): Promise<{ id: string; account: string; n: number }[]> {
    const seen: { id: string; account: string; n: number }[] = []
    const bus = this.bus(options)
    bus.handle(Entry, { delivery: 'at-least-once' }, ({ account, n }, { id }) => seen.push({ id, account, n }))
    await bus.start()
    return seen
  }
}

/** A pool that is ended after the test. If a connection has leaked, ending the pool hangs and fails the test. */
export function poolOn(url: string, config: pg.PoolConfig = {}): pg.Pool {
  const pool = new pg.Pool({ connectionString: url, ...config })
  onTestFinished(() => pool.end(), 20_000)
  return pool
}

/** Both kinds of database, for `describe.each`. PGlite is slow to start, so a file's tests share one. */
export function bothDatabases(url: string | undefined): [name: string, open: () => Promise<Bank>][] {
  let embedded: Promise<PGlite> | undefined
  afterAll(async () => (await embedded)?.close())
  const kinds: [string, () => Promise<Bank>][] = [['PGlite', async () => Bank.on(await (embedded ??= emptyPGlite()))]]
  return url === undefined ? kinds : [['Postgres', () => Bank.on(poolOn(url))], ...kinds]
}
