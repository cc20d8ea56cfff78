import type { PGlite } from '@electric-sql/pglite'
import { PrismaPg } from '@prisma/adapter-pg'
import { eq, sql as drizzleSql } from 'drizzle-orm'
import { drizzle as drizzleOnPg } from 'drizzle-orm/node-postgres'
import * as tables from 'drizzle-orm/pg-core'
import { drizzle as drizzleOnPGlite } from 'drizzle-orm/pglite'
import { drizzle as drizzleOnPostgresJs } from 'drizzle-orm/postgres-js'
import { CamelCasePlugin, Kysely, PostgresDialect, sql as kyselySql } from 'kysely'
import pg from 'pg'
import postgres4 from 'postgres'
import postgres3 from 'postgres-3'
import type { Transaction } from 'waybill'
import * as drizzle from 'waybill/drizzle'
import * as kysely from 'waybill/kysely'
import type { Database } from 'waybill/postgres'
import * as postgresJs from 'waybill/postgres-js'
import * as prisma from 'waybill/prisma'
import { Prisma, PrismaClient } from './prisma/generated/client.js'

export const BOOKINGS = `(n integer primary key, booked_cents bigint, details jsonb, receipt bytea, booked_at timestamptz)`

export interface Booking {
  n: number
  bookedCents: bigint | null
  details: { note: string } | null
  receipt: Uint8Array | null
  bookedAt: Date | null
}

/** A value of each type that drivers and ORMs convert in ways of their own. */
export function booking(n: number): Booking {
  return {
    n,
    bookedCents: 2n ** 53n + 1n,
    details: { note: `o'1 $1 "\\` },
    receipt: Uint8Array.of(0, 0xc8, 0xff),
    bookedAt: new Date('2026-03-29T01:30:00.123Z'),
  }
}

/** The same few operations, each through a library's own typed API. */
export interface Handle {
  book(n: number): PromiseLike<unknown>
  read(n: number): Promise<Booking | undefined>
  raw(text: string): PromiseLike<unknown>
  transaction<T>(work: (trx: Handle) => Promise<T>, isolation?: 'serializable'): Promise<T>
  /** For the `tx` of a send. */
  tx(): Transaction
}

export interface Library {
  /** For the store. It is the library's own pool. */
  readonly database: Database
  /** Outside any transaction. */
  readonly db: Handle
  on(tx: Transaction): Handle | Promise<Handle>
  end(): Promise<unknown>
}

/** Where a library connects to, and the `-c` settings of its sessions. */
export interface Target {
  readonly url: string
  readonly schema: string
  readonly max?: number
  readonly isolation?: string
}

export function poolFor({ url, schema, max = 6, isolation = 'read committed' }: Target): pg.Pool {
  const options = `-c search_path=${schema} -c default_transaction_isolation=${isolation.replace(' ', '\\ ')}`
  return new pg.Pool({ connectionString: url, max, options })
}

/** The tests use what both versions have, under the types of version 4. */
export const POSTGRES_JS = { 3: postgres3 as unknown as typeof postgres4, 4: postgres4 }

export function sqlFor(
  version: 3 | 4,
  { url, schema, max = 6, isolation = 'read committed' }: Target,
  options: postgres4.Options<Record<string, postgres4.PostgresType>> = {},
): postgres4.Sql {
  const connection = { search_path: schema, default_transaction_isolation: isolation as 'serializable' }
  return POSTGRES_JS[version](url, { max, connection, onnotice: () => undefined, backoff: () => 0.01, ...options })
}

const bookings = tables.pgTable('bookings', {
  n: tables.integer().primaryKey(),
  bookedCents: tables.bigint({ mode: 'bigint' }),
  details: tables.jsonb().$type<Booking['details']>(),
  receipt: tables.customType<{ data: Uint8Array }>({ dataType: () => 'bytea' })(),
  bookedAt: tables.timestamp({ withTimezone: true }),
})
export const DRIZZLE_CONFIG = { schema: { bookings }, casing: 'snake_case' } as const

type Drizzle = tables.PgDatabase<tables.PgQueryResultHKT, typeof DRIZZLE_CONFIG.schema>

function drizzleHandle(db: Drizzle): Handle {
  return {
    book: (n) => db.insert(bookings).values(booking(n)),
    read: async (n) => (await db.select().from(bookings).where(eq(bookings.n, n)))[0],
    raw: (text) => db.execute(drizzleSql.raw(text)),
    transaction: (work, isolationLevel) =>
      db.transaction((trx) => work(drizzleHandle(trx)), isolationLevel && { isolationLevel }),
    tx: () => drizzle.asTransaction(db as unknown as drizzle.DrizzleTransaction),
  }
}

function withDrizzle(db: Drizzle, database: Database, end: Library['end']): Library {
  return { database, db: drizzleHandle(db), on: (tx) => drizzleHandle(drizzle.drizzleOn(tx, db)), end }
}

export function drizzleWithPGlite(client: PGlite): Library {
  return withDrizzle(drizzleOnPGlite({ client, ...DRIZZLE_CONFIG }), client, () => client.close())
}

export interface Tables {
  bookings: Omit<Booking, 'bookedCents'> & { bookedCents: bigint | string | null }
}

export function kyselyFor(pool: pg.Pool): Kysely<Tables> {
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }), plugins: [new CamelCasePlugin()] })
}

function kyselyHandle(db: Kysely<Tables>, outer?: Kysely<Tables>): Handle {
  return {
    book: (n) => db.insertInto('bookings').values(booking(n)).execute(),
    async read(n) {
      const row = await db.selectFrom('bookings').selectAll().where('n', '=', n).executeTakeFirst()
      return row && { ...row, bookedCents: BigInt(row.bookedCents ?? 0) }
    },
    raw: (text) => kyselySql.raw(text).execute(db),
    transaction(work, isolation) {
      // A Kysely transaction has no `transaction()`, so a deeper one begins on the handler's database.
      const root = outer ?? db
      const builder = isolation ? root.transaction().setIsolationLevel(isolation) : root.transaction()
      return builder.execute((trx) => work(kyselyHandle(trx, root)))
    },
    tx: () => kysely.asTransaction(db as unknown as kysely.KyselyTransaction),
  }
}

function postgresJsHandle(sql: postgres4.Sql | postgres4.TransactionSql): Handle {
  return {
    book(n) {
      const row = { ...booking(n), details: sql.json(booking(n).details) }
      return sql`insert into bookings ${sql(row as never)}`
    },
    read: async (n) => (await sql<Booking[]>`select * from bookings where n = ${n}`)[0],
    raw: (text) => sql`${sql.unsafe(text)}`,
    transaction: <T>(work: (trx: Handle) => Promise<T>, isolation?: string) =>
      (sql as postgres4.Sql).begin(isolation ? `isolation level ${isolation}` : '', (trx) =>
        work(postgresJsHandle(trx)),
      ) as Promise<T>,
    tx: () => postgresJs.asTransaction(sql as postgres4.TransactionSql),
  }
}

export function prismaFor(pool: pg.Pool, schema: string): PrismaClient {
  return new PrismaClient({ adapter: new PrismaPg(prisma.prismaPool(pool), { schema }) })
}

function prismaHandle(db: Prisma.TransactionClient): Handle {
  return {
    book: (n) => db.booking.create({ data: booking(n) as Prisma.BookingCreateInput }),
    read: async (n) => ((await db.booking.findUnique({ where: { n } })) as Booking | null) ?? undefined,
    raw: (text) => db.$executeRawUnsafe(text),
    transaction: (work, isolation) =>
      db.$transaction((trx) => work(prismaHandle(trx)), {
        maxWait: 60_000,
        timeout: 60_000,
        ...(isolation && { isolationLevel: 'Serializable' }),
      }),
    tx: () => prisma.asTransaction(db),
  }
}

function drizzleWithPostgresJs(version: 3 | 4): (target: Target) => Library {
  return (target) => {
    const client = sqlFor(version, target)
    const db = drizzleOnPostgresJs({ client, ...DRIZZLE_CONFIG })
    return withDrizzle(db, postgresJs.asPool(db.$client), () => client.end())
  }
}

function withPostgresJs(version: 3 | 4): (target: Target) => Library {
  return (target) => {
    const { camel, BigInt: bigint } = POSTGRES_JS[version]
    const sql = sqlFor(version, target, { transform: camel, types: { bigint } })
    return {
      database: postgresJs.asPool(sql),
      db: postgresJsHandle(sql),
      on: (tx) => postgresJsHandle(postgresJs.sqlOn(tx, sql)),
      end: () => sql.end(),
    }
  }
}

/** Each has camel-case names for the table's columns, and one pool. */
export const LIBRARIES = {
  'Drizzle on pg'(target) {
    const client = poolFor(target)
    return withDrizzle(drizzleOnPg({ client, ...DRIZZLE_CONFIG }), client, () => client.end())
  },
  'Drizzle on postgres.js 3': drizzleWithPostgresJs(3),
  'Drizzle on postgres.js 4': drizzleWithPostgresJs(4),
  Kysely(target) {
    const pool = poolFor(target)
    const db = kyselyFor(pool)
    return {
      database: pool,
      db: kyselyHandle(db),
      on: (tx) => kyselyHandle(kysely.kyselyOn(tx, db)),
      end: () => pool.end(),
    }
  },
  'postgres.js 3': withPostgresJs(3),
  'postgres.js 4': withPostgresJs(4),
  Prisma(target) {
    const pool = poolFor(target)
    const client = prismaFor(pool, target.schema)
    return {
      database: pool,
      db: prismaHandle(client),
      on: async (tx) => prismaHandle(await prisma.prismaOn(tx, client)),
      end: () => client.$disconnect().then(() => pool.end()),
    }
  },
} satisfies Record<string, (target: Target) => Library>
