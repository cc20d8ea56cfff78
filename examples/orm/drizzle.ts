import { eq, sql, type SQL } from 'drizzle-orm'
import { drizzle, type NodePgDatabase } from 'drizzle-orm/node-postgres'
import { integer, pgTable, text } from 'drizzle-orm/pg-core'
import type pg from 'pg'
import { createBus, type Bus, type BusOptions, type Transaction } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { OrderShipped, ShipOrder } from './contracts.js'

const orders = pgTable('orders', { id: text().primaryKey(), shipments: integer().notNull() })

/** A Drizzle transaction, as the `tx` of a send. Drizzle numbers parameters itself, so each `$n` becomes its value. */
function asTransaction(trx: { execute(query: SQL): PromiseLike<unknown> }): Transaction {
  return {
    query(statement, values) {
      const parts = statement
        .split(/\$(\d+)/)
        .map((part, index) => (index % 2 === 0 ? sql.raw(part) : sql.param(values[Number(part) - 1])))
      return trx.execute(sql.join(parts))
    },
  }
}

/** Drizzle on a handler's `ctx.tx`. Its types ask for a whole client, but outside `transaction()` it calls only `query`. */
function drizzleOn(tx: Pick<pg.Pool, 'query'>): NodePgDatabase {
  return drizzle({ client: tx as pg.PoolClient })
}

/** A shop whose orders and messages commit together. */
export function shop(pool: pg.Pool, options: BusOptions): { bus: Bus; place: (orderId: string) => Promise<void> } {
  const db = drizzle({ client: pool })
  const bus = createBus({ ...options, store: postgresStore(pool) })

  bus.handle(ShipOrder, { delivery: 'effectively-once' }, async ({ orderId }, ctx) => {
    const shipped = await drizzleOn(ctx.tx)
      .update(orders)
      .set({ shipments: sql`${orders.shipments} + 1` })
      .where(eq(orders.id, orderId))
      .returning()
    if (shipped.length === 0) throw new Error(`There is no order ${orderId}`)
    await ctx.publish(OrderShipped, { orderId })
  })

  const place = (orderId: string): Promise<void> =>
    db.transaction(async (trx) => {
      await bus.send(ShipOrder, { orderId }, { tx: asTransaction(trx) })
      await trx.insert(orders).values({ id: orderId, shipments: 0 })
    })

  return { bus, place }
}
