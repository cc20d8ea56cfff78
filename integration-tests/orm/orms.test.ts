import { PrismaPg } from '@prisma/adapter-pg'
import { sql as drizzleSql, TransactionRollbackError } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/node-postgres'
import { withReplicas } from 'drizzle-orm/pg-core'
import { drizzle as drizzleOnPostgresJs } from 'drizzle-orm/postgres-js'
import { Kysely, PostgresDialect, type LogEvent, type Transaction as KyselyTrx } from 'kysely'
import type pg from 'pg'
import type postgres from 'postgres'
import { afterAll, describe, expect, expectTypeOf, it, onTestFinished } from 'vitest'
import { asTransaction as fromDrizzle, drizzleOn } from 'waybill/drizzle'
import { asTransaction as fromKysely, kyselyOn } from 'waybill/kysely'
import { asPool, asTransaction as fromPostgresJs, sqlOn } from 'waybill/postgres-js'
import { asTransaction as fromPrisma, prismaOn } from 'waybill/prisma'
import { ignore } from '@waybill/core/internal'
import { emptyPGlite } from '../support/pglite.js'
import { need } from '../support/servers.js'
import { Booked, causesOf, Ledger, schemaOn, type Context } from './ledger.js'
import {
  booking,
  BOOKINGS,
  DRIZZLE_CONFIG,
  drizzleWithPGlite,
  kyselyFor,
  poolFor,
  prismaFor,
  sqlFor,
  type Tables,
} from './libraries.js'
import { PrismaClient, type Prisma } from './prisma/generated/client.js'

const urls = await need('postgres')
const { bookings } = DRIZZLE_CONFIG.schema

if (urls) {
  const { admin, target } = await schemaOn(urls.postgres)
  const pool = poolFor(target)
  afterAll(() => pool.end())
  const run = (handler: (ctx: Context) => Promise<unknown>) => new Ledger(admin, target.schema, pool).run(handler)
  const errorOf = async (handler: (ctx: Context) => Promise<unknown>) => causesOf((await run(handler)).error)

  describe('Drizzle', () => {
    const logged: string[] = []
    const db = drizzle({ client: pool, ...DRIZZLE_CONFIG, logger: { logQuery: (text) => logged.push(text) } })

    it('has its relational queries, its logger, rollback() and read-only transactions, also with replicas', async () => {
      const outcome = await run(async (ctx) => {
        const own = drizzleOn(ctx.tx, withReplicas(db, [drizzle.mock(DRIZZLE_CONFIG) as never]))
        const undone = own.transaction(async (trx) => {
          await trx.insert(bookings).values({ n: 1 })
          trx.rollback()
        })
        await expect(undone).rejects.toBeInstanceOf(TransactionRollbackError)
        const write = own.transaction((trx) => trx.insert(bookings).values({ n: 2 }), { accessMode: 'read only' })
        expect(await write.catch(causesOf)).toContain('read-only transaction')
        await own.transaction((trx) => trx.insert(bookings).values({ n: 3 }), { accessMode: 'read write' })
        await own.transaction((trx) => trx.query.bookings.findMany(), { accessMode: 'read only' })
        await own.insert(bookings).values({ n: 4 })
        expect(await own.query.bookings.findMany({ columns: { n: true } })).toEqual([{ n: 3 }, { n: 4 }])
      })
      expect(outcome).toEqual({ bookings: [3, 4], events: [] })
      expect(logged).toContainEqual(expect.stringMatching(/^insert into "bookings" \("n", "booked_cents"/))
    })

    it('rolls back a nested transaction that has swallowed a failure, and rejects', async () => {
      const outcome = await run(async (ctx) => {
        const own = drizzleOn(ctx.tx, db)
        const nested = own.transaction(async (trx) => {
          await ctx.publish(Booked, { n: 1 })
          await trx.execute(drizzleSql`select 1 / 0`).catch(ignore)
        })
        await expect(nested).rejects.toThrow('current transaction is aborted')
        await own.insert(bookings).values({ n: 2 })
      })
      expect(outcome).toEqual({ bookings: [2], events: [] })
    })

    it("refuses a database on another driver than the store's, and a tx that is no handler's", async () => {
      const other = drizzleOnPostgresJs({ client: sqlFor(4, target) })
      expect(await errorOf((ctx) => drizzleOn(ctx.tx, other).execute('select'))).toContain("the store's own pg pool")
      expect(() => drizzleOn(pool, db)).toThrow('takes the ctx.tx or batch.tx of an effectively-once handler')
    })
  })

  describe('Kysely', () => {
    const db = kyselyFor(pool)
    const book = (on: Kysely<Tables>, n: number) => on.insertInto('bookings').values(booking(n)).executeTakeFirst()

    it('has startTransaction() with its savepoints, streams, counts of rows and a log', async () => {
      const logged: string[] = []
      const outcome = await run(async (ctx) => {
        const own = kyselyOn(ctx.tx, db.withSchema(target.schema), {
          log: ({ query }: LogEvent) => void logged.push(query.sql),
        })
        const undone = await own.startTransaction().execute()
        await Promise.all([book(undone, 1), ctx.publish(Booked, { n: 1 })])
        await undone.rollback().execute()

        const kept = await own.startTransaction().execute()
        expect((await book(kept, 2)).numInsertedOrUpdatedRows).toBe(1n)
        await ctx.publish(Booked, { n: 2 }, { tx: fromKysely(kept) })
        const marked = await kept.savepoint('a "name"').execute()
        await Promise.all([book(marked, 3), ctx.publish(Booked, { n: 3 })])
        await marked.rollbackToSavepoint('a "name"').execute()
        await kept.commit().execute()

        await own.connection().execute((pinned) => pinned.transaction().execute((trx) => book(trx, 4)))
        const streamed: number[] = []
        for await (const { n } of own.selectFrom('bookings').select('n').where('n', '>', 0).stream(1)) streamed.push(n)
        expect(streamed).toEqual([2, 4])
      })
      expect(outcome).toEqual({ bookings: [2, 4], events: [2] })
      expect(logged).toContainEqual(expect.stringContaining(`insert into "${target.schema}"."bookings"`))
    })

    it('has one tx for a transaction and what withSchema makes of it, and another for the next', async () => {
      const outcome = await run(async (ctx) => {
        const own = kyselyOn(ctx.tx, db).withSchema(target.schema)
        const txs = (trx: KyselyTrx<Tables>) => Promise.resolve([trx, trx.withSchema('other')].map(fromKysely))
        const [first, second] = [await own.transaction().execute(txs), await own.transaction().execute(txs)]
        expect(first[0]).toBe(first[1])
        expect(new Set([ctx.tx, ...first, ...second]).size).toBe(3)
      })
      expect(outcome).toEqual({ bookings: [], events: [] })
    })

    it('commits nothing if startTransaction() is left open', async () => {
      const outcome = await run(async (ctx) => book(await kyselyOn(ctx.tx, db).startTransaction().execute(), 1))
      expect([outcome.bookings, causesOf(outcome.error)]).toEqual([[], expect.stringContaining('was still running')])
    })

    it('refuses a startTransaction() beside another, whose rollback would undo it', async () => {
      const twice = (ctx: Context) => Promise.all([1, 2].map(() => kyselyOn(ctx.tx, db).startTransaction().execute()))
      expect(await errorOf(twice)).toContain('began while another was open')
    })
  })

  describe('Prisma', () => {
    const prisma = prismaFor(pool, target.schema)

    it('has its extensions, and runs a list of operations as a savepoint', async () => {
      const extended = prisma.$extends({
        result: { booking: { twice: { needs: { n: true }, compute: ({ n }) => 2 * n } } },
        query: { booking: { create: ({ args, query }) => query({ ...args, data: { n: args.data.n + 10 } }) } },
      })
      const outcome = await run(async (ctx) => {
        const own = await prismaOn(ctx.tx, extended)
        const create = (n: number) => own.booking.create({ data: { n } })
        await expect(own.$transaction([create(1), create(1)])).rejects.toMatchObject({ code: 'P2002' })
        const created = await own.$transaction([create(2), create(3)])
        expect(created.map(({ twice }) => twice)).toEqual([24, 26])
        expect((await admin.query('select from bookings')).rows).toEqual([])
      })
      expect(outcome).toEqual({ bookings: [12, 13], events: [] })
    })

    it("runs a list of a nested transaction's operations as a savepoint in it", async () => {
      const outcome = await run(async (ctx) => {
        const own = await prismaOn(ctx.tx, prisma)
        await own.$transaction(async (trx) => {
          const create = (n: number) => trx.booking.create({ data: { n } })
          await expect(trx.$transaction([create(1), create(1)])).rejects.toMatchObject({ code: 'P2002' })
          await trx.$transaction([create(2)])
        })
      })
      expect(outcome).toEqual({ bookings: [2], events: [] })
    })

    it('refuses a client whose adapter is not on prismaPool()', async () => {
      const plain = new PrismaClient({ adapter: new PrismaPg(pool) })
      expect(await errorOf((ctx) => prismaOn(ctx.tx, plain))).toContain('new PrismaPg(prismaPool(pool))')
    })

    it('refuses a store on postgres.js', async () => {
      const sql = sqlFor(4, target)
      onTestFinished(() => sql.end())
      const { error } = await new Ledger(admin, target.schema, asPool(sql)).run((ctx) => prismaOn(ctx.tx, prisma))
      expect(causesOf(error)).toContain('needs a store on the pg pool')
    })
  })

  it('works with Drizzle and Kysely that an application has put on ctx.tx by itself', async () => {
    const outcome = await run(async ({ tx }) => {
      await drizzle({ client: tx as pg.PoolClient, ...DRIZZLE_CONFIG })
        .insert(bookings)
        .values({ n: 1 })
      const client = { query: tx.query, release: ignore }
      const dialect = new PostgresDialect({
        pool: { connect: () => Promise.resolve(client), end: () => Promise.resolve() },
      })
      await new Kysely<Tables>({ dialect }).insertInto('bookings').values({ n: 2 }).execute()
    })
    expect(outcome.bookings).toEqual([1, 2])
  })
}

it('Drizzle works on PGlite, in its own transaction and nested in ctx.tx', async () => {
  const embedded = await emptyPGlite()
  const library = drizzleWithPGlite(embedded)
  onTestFinished(() => library.end().then(ignore))
  await embedded.query(`create table bookings ${BOOKINGS}`)
  const books = new Ledger(embedded, 'waybill', embedded)
  const outcome = await books.run(async (ctx) => {
    const db = await library.on(ctx.tx)
    await db.transaction(async (trx) => trx.book(1))
    await db.transaction((trx) => ctx.publish(Booked, { n: 1 }).then(() => trx.book(1))).catch(ignore)
    expect(await db.read(1)).toEqual(booking(1))
  })
  expect(outcome).toEqual({ bookings: [1], events: [] })
  await library.db.transaction((trx) => books.app.publish(Booked, { n: 2 }, { tx: trx.tx() }))
  expect((await books.outcome()).events).toEqual([2])
})

// The compiler checks this function. Nothing calls it.
it("has each library's own types, and takes no database where it needs a transaction", () => {
  expectTypeOf(async ({ tx }: Context, pool: pg.Pool, sql: postgres.Sql, prisma: PrismaClient) => {
    const [db, kysely] = [drizzle({ client: pool, ...DRIZZLE_CONFIG }), kyselyFor(pool)]
    expectTypeOf(await drizzleOn(tx, db).select({ n: bookings.n }).from(bookings)).toEqualTypeOf<{ n: number }[]>()
    expectTypeOf(kyselyOn(tx, kysely)).toEqualTypeOf<Kysely<Tables>>()
    expectTypeOf(sqlOn(tx, sql)).toEqualTypeOf<postgres.TransactionSql>()
    const client: Prisma.TransactionClient = await prismaOn(tx, prisma)
    await client.$transaction((trx) => Promise.resolve(fromPrisma(trx)))
    await db.transaction((trx) => Promise.resolve(fromDrizzle(trx)))
    await kysely.transaction().execute((trx) => Promise.resolve(fromKysely(trx)))
    await sql.begin((trx) => fromPostgresJs(trx))
    // @ts-expect-error It is no transaction.
    fromDrizzle(db)
    // @ts-expect-error It is no transaction.
    fromKysely(kysely)
    // @ts-expect-error It is no transaction.
    fromPostgresJs(sql)
    // @ts-expect-error It is no transaction.
    fromPrisma(prisma)
  }).toBeFunction()
})
