import type { PGlite } from '@electric-sql/pglite'
import type { Cluster, Redis } from 'ioredis'
import type pg from 'pg'
import { createClient } from 'redis'
import { expectTypeOf, it } from 'vitest'
import { createBus, type BusOptions } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { redisDedupe } from 'waybill/redis'
import { Charge, Charged, ONE_TRY } from './bank.js'

// The compiler checks these functions. Nothing calls them.

it("takes a pg pool and its clients as they are, and ctx.tx.query has pg's types", () => {
  expectTypeOf(async (options: BusOptions, pool: pg.Pool) => {
    const bus = createBus({ ...options, store: postgresStore(pool) })
    bus.handle(Charge, ONE_TRY, async (_, { tx }) => {
      const { rows, rowCount } = await tx.query<{ cents: number }>('', [1])
      expectTypeOf(rows).toEqualTypeOf<{ cents: number }[]>()
      expectTypeOf(rowCount).toEqualTypeOf<number | null>()
      expectTypeOf(tx).not.toHaveProperty('release')
    })
    await bus.publish(Charged, { n: 1 }, { tx: await pool.connect() })
  }).toBeFunction()
})

it("takes PGlite and its transactions as they are, and ctx.tx.query has PGlite's types", () => {
  expectTypeOf(async (options: BusOptions, database: PGlite) => {
    const bus = createBus({ ...options, store: postgresStore(database) })
    bus.handle(Charge, ONE_TRY, async (_, { tx }) => {
      const { rows } = await tx.query<{ cents: number }>('', [1])
      expectTypeOf(rows).toEqualTypeOf<{ cents: number }[]>()
    })
    await database.transaction((tx) => bus.publish(Charged, { n: 1 }, { tx }))
  }).toBeFunction()
})

it('takes ioredis and node-redis clients as they are', () => {
  expectTypeOf((redis: Redis, cluster: Cluster) =>
    [redis, cluster, createClient(), createClient({ RESP: 2 })].map((client) => redisDedupe(client, { ttlMs: 1 })),
  ).toBeFunction()
})
