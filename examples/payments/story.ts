import { PGlite } from '@electric-sql/pglite'
import { randomBytes } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { createBus, type Logger, type Transport } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { ChargeCard, type Payment } from './contracts.js'
import { checkLedger, OPENING_CENTS, receiptIds } from './ledger.js'
import { chargeCards, countRevenue, TABLES, writeReceipts, type AppBus } from './services.js'
import { leavingNoTrace, losingAcknowledgement } from './stage.js'

const say = (line: string): void => console.log(`   ${line}`)

/** The story narrates its failures through `bus.on`, so the log would say everything twice. */
const silent: Logger = { debug() {}, info() {}, warn() {}, error() {} }

/** Tells whether the ledger came out right. */
export async function tell(broker: Transport): Promise<boolean> {
  console.log(`Payments on ${broker.name} (${broker.address}), with the inbox on embedded PGlite`)
  const db = await PGlite.create()
  await db.exec(TABLES)
  await db.query(`insert into accounts select id, $1, id = 'dana' from unnest('{ada,bo,cy,dana}'::text[]) id`, [
    OPENING_CENTS,
  ])

  const transport = losingAcknowledgement(leavingNoTrace(broker), 'p9', () =>
    say('p9 is charged and committed, but its acknowledgement is lost'),
  )
  const namespace = `demo-${randomBytes(3).toString('hex')}`
  const busFor = (service: string): AppBus =>
    createBus({ service, namespace, transport, store: postgresStore(db), logger: silent })
  const [shop, ...workers] = [busFor('shop'), busFor('billing'), busFor('billing')] as const
  const buses = [...workers, shop]

  const revenue = new Map<string, number>()
  const seen = { duplicate: false, deadLetter: false, fraudCheckFailed: false }
  writeReceipts(shop)
  countRevenue(shop, revenue)
  for (const [index, worker] of workers.entries()) {
    chargeCards(worker, `worker ${index + 1}`, ({ paymentId }) => {
      if (paymentId !== 'p7' || seen.fraudCheckFailed) return
      seen.fraudCheckFailed = true
      throw new Error('the fraud check timed out')
    })
    worker.on('retrying', ({ id, error, delayMs }) =>
      say(`${id} failed (${String(error)}): rolled back, next try in ${delayMs} ms`),
    )
    worker.on('dead-lettered', () => (seen.deadLetter = true))
    worker.on('duplicate', ({ id }) => {
      say(`${id} comes again: the inbox knows it, so the handler does not run`)
      seen.duplicate ||= id === 'p9'
    })
  }

  const sent: Payment[] = []
  const charge = async (...accountIds: string[]): Promise<void> => {
    const sends = accountIds.map((accountId) => {
      const payment = { paymentId: `p${sent.length + 1}`, accountId, cents: 250 * (sent.length + 1) }
      sent.push(payment)
      return shop.send(ChargeCard, payment)
    })
    await Promise.all(sends)
  }
  const until = async (what: string, condition: () => boolean | Promise<boolean>): Promise<void> => {
    for (let waited = 0; !(await condition()); waited += 50) {
      if (waited > 60_000)
        throw new Error(`Gave up waiting for ${what}. ${JSON.stringify(buses.map((bus) => bus.health()))}`)
      await delay(50)
    }
  }
  const settled = (): Promise<void> =>
    until('both groups', async () => revenue.size === sent.length && (await receiptIds(db)).length >= sent.length)

  try {
    await Promise.all(buses.map((bus) => bus.start()))

    console.log('\n1. Two workers compete for six commands, and each charge is an event for two groups')
    await charge('ada', 'bo', 'cy', 'ada', 'bo', 'cy')
    await settled()
    say(`${revenue.size} payments charged`)

    console.log('\n2. A handler fails once, and the next payment of its account waits behind it')
    await charge('ada', 'ada')
    await settled()

    console.log('\n3. An acknowledgement is lost')
    await charge('bo')
    await until('the redelivery', () => seen.duplicate)
    await settled()

    console.log('\n4. A poison message becomes a dead letter, and is redriven after the fix')
    await charge('dana')
    await until('the dead letter', () => seen.deadLetter)
    for await (const { id, reason, error } of shop.deadLetters(ChargeCard).list())
      say(`${id} is a dead letter (${reason}): ${error}`)
    await db.query('update accounts set frozen = false')
    say(`the account is unfrozen, and ${await shop.deadLetters(ChargeCard).redrive()} dead letter is redriven`)
    await settled()

    console.log('\nThe ledger')
    return await checkLedger(db, sent, revenue)
  } finally {
    await Promise.all(buses.map((bus) => bus.stop({ timeoutMs: 30_000 })))
    await db.close()
  }
}
