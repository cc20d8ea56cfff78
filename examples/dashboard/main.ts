// The memory broker lives in one process, so this runs the shop and the server of `waybill ui` side by side.
import { PGlite } from '@electric-sql/pglite'
import { applicationOf, type Application } from '@waybill/core/operating'
import { appOf } from '@waybill/operator'
import { startDashboard } from '@waybill/ui'
import { setTimeout as delay } from 'node:timers/promises'
import open from 'open'
import { ChargeCard, faults, Refund, shop, silent } from './shop.js'

const db = await PGlite.create()
const bus = shop(db)
await bus.start()

let payments = 1000
function nextPayment(
  account: number,
  currency = 'EUR',
): { paymentId: string; accountId: string; cents: number; currency: string } {
  payments++
  return {
    paymentId: `pay-${payments}`,
    accountId: `acct-${account}`,
    cents: 500 + ((payments * 735) % 9000),
    currency,
  }
}

const REFUNDS = [...Array<string>(14).fill('EUR'), 'EUE', 'EUE', 'EUE', 'usd']
let failures = 0
bus.on('dead-lettered', () => failures++)
for (const [index, currency] of REFUNDS.entries()) await bus.send(Refund, nextPayment(index + 1, currency))
for (let count = 0; count < 4; count++) await bus.send(ChargeCard, nextPayment(13))
while (failures < REFUNDS.length + 1) await delay(20)
faults.gatewayDown = faults.frozenAccount = false

const dashboard = await startDashboard({
  app: appOf(applicationOf(shop(db)) as Application, []),
  host: '127.0.0.1',
  port: 0,
  allowedHosts: [],
  allowChanges: true,
  intervalMs: 1000,
  env: process.env,
  logger: silent,
  logChange: (record) => Promise.resolve(JSON.stringify(record)).then(console.log),
})
console.log(`The dashboard of a demo shop, in memory, is at\n\n  ${dashboard.url}\n`)
console.log('Redrive what the gateway refused, correct a currency, or resume the parked account. Ctrl-C ends it.')
// Without a browser, the printed address remains.
if (process.stdout.isTTY) await open(dashboard.url).catch(() => undefined)

const stopping = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort())
// The traffic comes in waves, with which the reports cannot quite keep up.
for (let tick = 0; !stopping.signal.aborted; tick++) {
  const count = Math.round(3 + 3 * Math.sin(tick / 8))
  for (let sent = 0; sent < count; sent++) await bus.send(ChargeCard, nextPayment(20 + (payments % 40)))
  await delay(500)
}
await dashboard.close()
await bus.stop()
await db.close()
