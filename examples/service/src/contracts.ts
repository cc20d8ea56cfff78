import { channel, command, event, query } from 'waybill'
import { z } from 'zod'

const identifier = z.string().regex(/^[\w-]{1,64}$/)
const ofOrder = z.object({ orderId: identifier })
const ofPayment = z.object({ paymentId: identifier })

export const orderSchema = ofOrder.extend({ sku: identifier, quantity: z.int().min(1).max(100) })
export type Order = z.infer<typeof orderSchema>

export const paymentSchema = ofPayment.extend({
  orderId: identifier,
  customer: identifier,
  method: identifier,
  cents: z.int().min(1).max(1_000_000),
})

/** Every group sees an order placed before it sees it paid or cancelled. */
export const Orders = channel('shop.orders', {
  orderBy: ({ orderId }) => orderId,
  partitions: 4,
  events: { placed: { schema: orderSchema }, paid: { schema: ofOrder }, cancelled: { schema: ofOrder } },
})

/** The timeout is no type of `Orders`, since an ordered contract cannot be delayed. */
export const ExpireOrder = command('shop.expire-order', { schema: ofOrder })
export const PaymentReceived = event('shop.payment-received', { schema: paymentSchema })
export const RefundPayment = command('shop.refund-payment', { schema: ofPayment })

/** With this `id`, a payment that is reported twice is recorded once. */
export const RecordPayment = command('shop.record-payment', { schema: paymentSchema, id: ({ paymentId }) => paymentId })

export const PostEntry = command('shop.post-entry', {
  schema: z.object({ customer: identifier, account: identifier, cents: z.int() }),
  orderBy: ({ customer }) => customer,
  partitions: 4,
})

export const CheckStock = query('shop.check-stock', {
  schema: z.object({ sku: z.string() }),
  reply: z.object({ available: z.int() }).nullable(),
})
