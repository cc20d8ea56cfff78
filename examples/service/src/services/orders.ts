import type { TransactionalBus } from 'waybill'
import { Orders } from '../contracts.js'
import { settleOrders } from '../saga.js'
import type { Sql } from '../sql.js'

export function orders(bus: TransactionalBus<Sql>): void {
  settleOrders(bus)

  // One insert and one commit for many events. A batch has each order's events in their order.
  bus.subscribeBatch(Orders, { group: 'history', delivery: 'effectively-once', size: 500 }, async (items, { tx }) => {
    await tx.query('insert into history (order_id, event) select * from unnest($1::text[], $2::text[])', [
      items.map(({ payload }) => payload.orderId),
      items.map(({ type }) => type),
    ])
  })
}
