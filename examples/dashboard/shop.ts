// A shop whose handlers fail in a few ordinary ways, so that the dashboard has something to show.
import type { PGlite } from '@electric-sql/pglite'
import { setTimeout as delay } from 'node:timers/promises'
import { command, createBus, event, migrating, PermanentError, type Logger } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import { z } from 'zod'
import type { AppBus } from '../payments/services.js'

const payment = z.object({
  paymentId: z.string(),
  accountId: z.string(),
  cents: z.int().positive(),
  currency: z.string().length(3),
})

export const ChargeCard = command('payments.charge-card', {
  schema: payment,
  id: ({ paymentId }) => paymentId,
  orderBy: ({ accountId }) => accountId,
})
export const Refund = command('payments.refund', { schema: payment, id: ({ paymentId }) => paymentId })
const CardCharged = event('payments.card-charged', { schema: payment })
const SendReceipt = command('mail.send-receipt', { schema: z.object({ to: z.email(), paymentId: z.string() }) })

export const silent: Logger = { debug() {}, info() {}, warn() {}, error() {} }

const main = memory({ name: 'payments' })
const mail = migrating({ from: memory({ name: 'mail-old' }), to: memory({ name: 'mail-new' }) })

/** Each fault that was there at the start ends, so that a redrive can succeed. */
export const faults = { gatewayDown: true, frozenAccount: true }

export function shop(db: PGlite): AppBus {
  const bus = createBus({
    service: 'shop',
    namespace: 'demo',
    transport: main,
    routes: [{ contracts: [SendReceipt], transport: mail }],
    sends: [ChargeCard, Refund, CardCharged, SendReceipt],
    store: postgresStore(db),
    logger: silent,
  })
  const retry = { attempts: 3, delayMs: 50 }

  bus.handle(ChargeCard, { delivery: 'effectively-once', onDeadLetter: 'park-key', retry }, async (charge, ctx) => {
    const { accountId } = charge
    if (accountId === 'acct-13' && faults.frozenAccount) throw new PermanentError(`The account ${accountId} is frozen`)
    await ctx.publish(CardCharged, charge)
  })
  bus.handle(Refund, { delivery: 'at-least-once', retry }, ({ paymentId, currency }) => {
    if (!['EUR', 'USD'].includes(currency)) throw new PermanentError(`No rate is known for the currency ${currency}`)
    if (faults.gatewayDown) throw new Error(`The gateway answered 503 to the refund of ${paymentId}`)
  })
  bus.subscribe(
    CardCharged,
    { group: 'receipts', delivery: 'at-least-once' },
    async ({ paymentId, accountId }, ctx) => {
      await ctx.send(SendReceipt, { to: `${accountId}@example.com`, paymentId })
    },
  )
  bus.subscribe(CardCharged, { group: 'reports', delivery: 'at-least-once', concurrency: 1 }, () => delay(130))
  bus.handle(SendReceipt, { delivery: 'at-most-once', concurrency: 2 }, () => delay(150))
  return bus
}
