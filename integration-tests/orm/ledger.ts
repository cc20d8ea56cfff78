import pg from 'pg'
import { afterAll, onTestFinished } from 'vitest'
import { command, createBus, event, type BusOptions, type TransactionalBus, type TransactionContext } from 'waybill'
import { postgresStore, type Database, type PostgresStoreOptions } from 'waybill/postgres'
import { ignore } from '@waybill/core/internal'
import { z } from 'zod'
import { Fixture, reports, stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { until } from '../support/wait.js'
import { BOOKINGS, type Target } from './libraries.js'

const numbered = z.object({ n: z.int() })
export const Book = command('ledger.book', { schema: numbered, id: ({ n }) => `book-${n}` })
/** All have one key, so they arrive in the order of their rows. */
export const Booked = event('ledger.booked', { schema: numbered, orderBy: () => 'ledger' })

export const ONE_TRY = { delivery: 'effectively-once', retry: { attempts: 1 } } as const

export type Context = TransactionContext<Pick<pg.Pool, 'query'>>

/** A schema for one test file, with a pool that looks at it from outside. The tests share the tables, which are slow to make. */
export async function schemaOn(url: string): Promise<{ admin: pg.Pool; target: Target }> {
  const schema = uniqueName()
  const admin = new pg.Pool({ connectionString: url, options: `-c search_path=${schema}` })
  await admin.query(`create schema ${schema}; create table bookings ${BOOKINGS}`)
  afterAll(() => admin.query(`drop schema ${schema} cascade`).then(() => admin.end()))
  return { admin, target: { url, schema } }
}

/** One test's application, on empty bookings. It hears its own `Booked` events. */
export class Ledger extends Fixture {
  readonly events: number[] = []
  readonly app: TransactionalBus<Context['tx']>

  constructor(
    private readonly admin: Pick<Database, 'query'>,
    private readonly schema: string,
    private readonly database: Database,
    options: Partial<BusOptions> = {},
    store: PostgresStoreOptions = {},
  ) {
    super()
    onTestFinished(() => admin.query('delete from bookings').then(ignore))
    this.app = this.anotherBus(options, store)
    this.app.subscribe(Booked, { delivery: 'at-least-once' }, ({ n }) => this.events.push(n))
  }

  anotherBus(options: Partial<BusOptions> = {}, settings: PostgresStoreOptions = {}): TransactionalBus<Context['tx']> {
    const store = postgresStore(this.database as pg.Pool, { schema: this.schema, ...settings })
    return stoppedAfterTest(createBus({ ...this.options, ...options, store }))
  }

  /** Runs `handler` for one message, and gives what has committed. `error` is that of the dead letter, if the run failed. */
  async run(handler: (ctx: Context) => Promise<unknown>): Promise<Outcome & { error?: unknown }> {
    const { app: bus } = this
    const [letters, acknowledged] = [reports('dead-lettered', bus), reports('acknowledged', bus)]
    bus.handle(Book, ONE_TRY, (_, ctx) => handler(ctx))
    await bus.start()
    await bus.send(Book, { n: 0 })
    await until('the end of the run', () => letters.length + acknowledged.length > 0)
    return { ...(await this.outcome()), ...(letters[0] && { error: letters[0].error }) }
  }

  /** The bookings and events, once the outbox is empty and all its events have arrived. */
  async outcome(): Promise<Outcome> {
    const rows = `select from ${this.schema}.waybill_outbox where namespace = $1`
    await until('an empty outbox', async () => (await this.admin.query(rows, [this.namespace])).rows.length === 0)
    await this.app.publish(Booked, { n: -1 })
    await until('the last event', () => this.events.includes(-1))
    const bookings = (await this.admin.query('select n from bookings order by n')).rows as { n: number }[]
    return { bookings: bookings.map(({ n }) => n), events: this.events.splice(0).filter((n) => n >= 0) }
  }
}

interface Outcome {
  readonly bookings: number[]
  readonly events: number[]
}

/** An error's message, with those of its causes. ORMs wrap what their driver throws. */
export function causesOf(error: unknown): string {
  return error instanceof Error ? `${error.message}\n${causesOf(error.cause)}` : ''
}
