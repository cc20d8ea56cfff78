// One shop and two billing workers, which the story deploys, sends payments to and watches.
import type { PGlite } from '@electric-sql/pglite'
import { randomBytes } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { createBus, type Logger, type SubscriptionControl, type Transport } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { ChargeCard, type Payment } from './contracts.js'
import { receiptIds } from './ledger.js'
import { chargeCards, countRevenue, writeReceipts, type AppBus } from './services.js'

export const say = (line: string): void => console.log(`   ${line}`)

/** The story narrates its failures through `bus.on`, so the log would say everything twice. */
const silent: Logger = { debug() {}, info() {}, warn() {}, error() {} }

/** The three processes of one release. */
export interface Release {
  readonly shop: AppBus
  readonly workers: readonly AppBus[]
  /** The workers' handlers. */
  readonly charging: readonly SubscriptionControl[]
}

export class Company {
  readonly sent: Payment[] = []
  readonly revenue = new Map<string, number>()
  readonly seen = { duplicate: false, deadLetter: false, fraudCheckFailed: false }
  private readonly namespace = `demo-${randomBytes(3).toString('hex')}`
  private readonly buses: AppBus[] = []

  constructor(readonly db: PGlite) {}

  /** Every release has the same handlers. Only its transport differs. */
  release(transport: Transport): Release {
    const shop = this.busFor('shop', transport)
    writeReceipts(shop)
    countRevenue(shop, this.revenue)
    const workers = [this.busFor('billing', transport), this.busFor('billing', transport)]
    const charging = workers.map((worker, index) => chargeCards(worker, `worker ${index + 1}`, this.checkForFraud))
    return { shop, workers, charging }
  }

  async charge(shop: AppBus, ...accountIds: string[]): Promise<void> {
    const sends = accountIds.map((accountId) => {
      const number = this.sent.length + 1
      const payment = { paymentId: `p${number}`, accountId, cents: 25 * number }
      this.sent.push(payment)
      return shop.send(ChargeCard, payment)
    })
    await Promise.all(sends)
  }

  async until(what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
    for (let waited = 0; !(await condition()); waited += 50) {
      if (waited > 120_000)
        throw new Error(`Gave up waiting for ${what}. ${JSON.stringify(this.buses.map((bus) => bus.health()))}`)
      await delay(50)
    }
  }

  /** Waits until both groups have had the event of each payment. */
  settled(): Promise<void> {
    const { revenue, sent, db } = this
    return this.until(
      'both groups',
      async () => revenue.size === sent.length && (await receiptIds(db)).length >= sent.length,
    )
  }

  async stop(buses: readonly AppBus[] = this.buses): Promise<void> {
    await Promise.all(buses.map((bus) => bus.stop({ timeoutMs: 30_000 })))
  }

  private readonly checkForFraud = ({ paymentId }: Payment): void => {
    if (paymentId !== 'p7' || this.seen.fraudCheckFailed) return
    this.seen.fraudCheckFailed = true
    throw new Error('the fraud check timed out')
  }

  private busFor(service: string, transport: Transport): AppBus {
    const { namespace, db, seen } = this
    const bus = createBus({ service, namespace, transport, store: postgresStore(db), logger: silent })
    bus.on('retrying', ({ id, error, delayMs }) =>
      say(`${id} failed (${String(error)}): rolled back, next try in ${delayMs} ms`),
    )
    bus.on('dead-lettered', () => (seen.deadLetter = true))
    bus.on('duplicate', ({ id }) => {
      say(`${id} comes again: the inbox knows it, so the handler does not run`)
      seen.duplicate ||= id === 'p9'
    })
    bus.on('order-risk', ({ detail }) => say(`order is at risk: ${detail}`))
    this.buses.push(bus)
    return bus
  }
}

export async function start({ shop, workers }: Release): Promise<void> {
  await Promise.all([...workers, shop].map((bus) => bus.start()))
}
