import { PermanentError, type TransactionalBus } from 'waybill'
import { PaymentReceived, PostEntry, RecordPayment, RefundPayment } from '../contracts.js'
import type { Sql } from '../sql.js'

const ACCOUNTS = ['card', 'bank', 'refunds']

export function payments(bus: TransactionalBus<Sql>): void {
  bus.handle(RecordPayment, { delivery: 'effectively-once' }, async (payment, ctx) => {
    const { paymentId, customer, method, cents } = payment
    await ctx.tx.query('insert into payments values ($1, $2, $3)', [paymentId, customer, cents])
    await ctx.send(PostEntry, { customer, account: method, cents })
    await ctx.publish(PaymentReceived, payment)
  })

  bus.handle(RefundPayment, { delivery: 'effectively-once' }, async ({ paymentId }, ctx) => {
    const { rows } = await ctx.tx.query(
      'update payments set refunded = true where id = $1 and not refunded returning customer, cents',
      [paymentId],
    )
    const [payment] = rows as { customer: string; cents: number }[]
    if (payment === undefined) return
    // Call your payment provider here. No rollback undoes that call, so give it `paymentId` as its idempotency key.
    await ctx.send(PostEntry, { customer: payment.customer, account: 'refunds', cents: -payment.cents })
  })

  // Each balance builds on the one before. So an entry that fails stops its customer's ledger, and no other.
  bus.handle(PostEntry, { delivery: 'effectively-once', onDeadLetter: 'park-key' }, async (entry, { tx }) => {
    const { customer, account, cents } = entry
    if (!ACCOUNTS.includes(account)) throw new PermanentError(`The ledger has no account "${account}"`)
    await tx.query(
      `insert into ledger (customer, account, cents, balance) values
       ($1, $2, $3, $3::int + coalesce((select balance from ledger where customer = $1 order by line desc limit 1), 0))`,
      [customer, account, cents],
    )
  })
}
