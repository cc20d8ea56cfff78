import type { TransactionalBus } from 'waybill'
import { CheckStock, Orders } from '../contracts.js'
import type { Sql } from '../sql.js'

export function warehouse(bus: TransactionalBus<Sql>, database: Sql): void {
  // `paid` and `cancelled` need the row that `placed` wrote. As three events, they could come before it.
  bus.subscribe(
    Orders,
    { delivery: 'effectively-once' },
    {
      async placed({ orderId, sku, quantity }, { tx }) {
        // The shop takes back orders, so the stock may fall below zero.
        await tx.query('update stock set available = available - $2 where sku = $1', [sku, quantity])
        await tx.query('insert into shipments values ($1, $2, $3)', [orderId, sku, quantity])
      },
      async paid({ orderId }, { tx }) {
        await tx.query("update shipments set status = 'shipped' where order_id = $1", [orderId])
      },
      // The compensation of `placed`.
      async cancelled({ orderId }, { tx }) {
        await tx.query(
          `with released as (update shipments set status = 'released' where order_id = $1 returning sku, quantity)
           update stock set available = available + quantity from released where stock.sku = released.sku`,
          [orderId],
        )
      },
    },
  )

  // It only reads, so a second run does no harm.
  bus.respond(CheckStock, { delivery: 'at-least-once' }, async ({ sku }) => {
    const { rows } = await database.query('select available from stock where sku = $1', [sku])
    return (rows as { available: number }[])[0] ?? null
  })
}
