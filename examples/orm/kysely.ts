import { CompiledQuery, Kysely, PostgresDialect } from 'kysely'
import type pg from 'pg'
import { createBus, type Bus, type BusOptions, type Transaction } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { OrderShipped, ShipOrder } from './contracts.js'

interface Tables {
  orders: { id: string; shipments: number }
}

/** A Kysely transaction, as the `tx` of a send. */
function asTransaction(trx: Pick<Kysely<unknown>, 'executeQuery'>): Transaction {
  return { query: (text, values) => trx.executeQuery(CompiledQuery.raw(text, values)) }
}

/** Kysely on a handler's `ctx.tx`. */
function kyselyOn<DB>({ query }: Pick<pg.Pool, 'query'>): Kysely<DB> {
  const client = { query, release: (): void => undefined }
  const pool = { connect: () => Promise.resolve(client), end: () => Promise.resolve() }
  return new Kysely<DB>({ dialect: new PostgresDialect({ pool }) })
}

/** A shop whose orders and messages commit together. */
export function shop(pool: pg.Pool, options: BusOptions): { bus: Bus; place: (orderId: string) => Promise<void> } {
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) })
  const bus = createBus({ ...options, store: postgresStore(pool) })

  bus.handle(ShipOrder, { delivery: 'effectively-once' }, async ({ orderId }, ctx) => {
    await kyselyOn<Tables>(ctx.tx)
      .updateTable('orders')
      .set((row) => ({ shipments: row('shipments', '+', 1) }))
      .where('id', '=', orderId)
      .returning('id')
      .executeTakeFirstOrThrow()
    await ctx.publish(OrderShipped, { orderId })
  })

  const place = (orderId: string): Promise<void> =>
    db.transaction().execute(async (trx) => {
      await bus.send(ShipOrder, { orderId }, { tx: asTransaction(trx) })
      await trx.insertInto('orders').values({ id: orderId, shipments: 0 }).execute()
    })

  return { bus, place }
}
