import { command, event } from 'waybill'
import { z } from 'zod'

const order = z.object({ orderId: z.string() })

export const ShipOrder = command('shop.ship-order', { schema: order, id: ({ orderId }) => orderId })
export const OrderShipped = event('shop.order-shipped', { schema: order })

/** The table that both examples work on. */
export const ORDERS_TABLE = 'create table orders (id text primary key, shipments integer not null)'
