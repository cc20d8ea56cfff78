import type { Bus, TransactionalBus } from 'waybill'
import { ExpireOrder, Orders, PaymentReceived, RefundPayment, type Order } from './contracts.js'
import type { Sql } from './sql.js'

/** The row, the event and the timeout commit together. Returns false if the id is taken or there is no such product. */
export async function placeOrder(bus: Bus, tx: Sql, order: Order, timeoutMs: number): Promise<boolean> {
  const { orderId, sku, quantity } = order
  const { rows } = await tx.query(
    'insert into orders select $1, sku, $3, cents * $3 from products where sku = $2 on conflict do nothing returning 1',
    [orderId, sku, quantity],
  )
  if (rows.length === 0) return false
  await bus.publish(Orders.events.placed, order, { tx })
  await bus.send(ExpireOrder, { orderId }, { tx, delayMs: timeoutMs })
  return true
}

/** The payment and the timeout race for the order's row. Only the first of them finds it still `placed`. */
export function settleOrders(bus: TransactionalBus<Sql>): void {
  bus.subscribe(PaymentReceived, { delivery: 'effectively-once' }, async ({ paymentId, orderId, cents }, ctx) => {
    const pay = "update orders set status = 'paid' where id = $1 and status = 'placed' and cents = $2 returning 1"
    const { rows } = await ctx.tx.query(pay, [orderId, cents])
    // A payment goes back if it is late, a second one, of the wrong amount or for no order.
    if (rows.length === 0) await ctx.send(RefundPayment, { paymentId })
    else await ctx.publish(Orders.events.paid, { orderId })
  })

  bus.handle(ExpireOrder, { delivery: 'effectively-once' }, async ({ orderId }, ctx) => {
    const cancel = "update orders set status = 'cancelled' where id = $1 and status = 'placed' returning 1"
    const { rows } = await ctx.tx.query(cancel, [orderId])
    if (rows.length > 0) await ctx.publish(Orders.events.cancelled, { orderId })
  })
}
