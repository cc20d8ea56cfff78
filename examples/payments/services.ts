// The handlers. Nothing here knows which broker it runs on.
import type { PGlite } from '@electric-sql/pglite'
import { PermanentError, type SubscriptionControl, type TransactionalBus } from 'waybill'
import { CardCharged, ChargeCard, type Payment } from './contracts.js'

export type AppBus = TransactionalBus<Pick<PGlite, 'query'>>

export const TABLES = `
  create table accounts (id text primary key, cents integer not null, frozen boolean not null default false);
  create table charges (position serial, payment_id text, account_id text, cents integer, worker text, attempt integer);
  create table receipts (payment_id text);`

/** Debits the account, records the charge and announces it, all in one transaction. */
export function chargeCards(
  bus: AppBus,
  worker: string,
  checkForFraud: (charge: Payment) => void,
): SubscriptionControl {
  return bus.handle(
    ChargeCard,
    { delivery: 'effectively-once', retry: { attempts: 3, delayMs: 200 } },
    async (charge, ctx) => {
      const { paymentId, accountId, cents } = charge
      const debit = await ctx.tx.query('update accounts set cents = cents - $1 where id = $2 and not frozen', [
        cents,
        accountId,
      ])
      if (debit.affectedRows === 0) throw new PermanentError(`the account of ${accountId} is frozen`)
      checkForFraud(charge)
      await ctx.tx.query('insert into charges values (default, $1, $2, $3, $4, $5)', [
        paymentId,
        accountId,
        cents,
        worker,
        ctx.attempt,
      ])
      await ctx.publish(CardCharged, charge)
    },
  )
}

export function writeReceipts(bus: AppBus): void {
  bus.subscribe(CardCharged, { group: 'receipts', delivery: 'effectively-once' }, async ({ paymentId }, ctx) => {
    await ctx.tx.query('insert into receipts values ($1)', [paymentId])
  })
}

/** Setting a map's entry twice does no harm, so at-least-once is enough. */
export function countRevenue(bus: AppBus, revenue: Map<string, number>): void {
  bus.subscribe(CardCharged, { group: 'revenue', delivery: 'at-least-once' }, ({ paymentId, cents }) => {
    revenue.set(paymentId, cents)
  })
}
