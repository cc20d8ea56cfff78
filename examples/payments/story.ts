import { PGlite } from '@electric-sql/pglite'
import { setTimeout as delay } from 'node:timers/promises'
import { migrating, type Transport } from 'waybill'
import { Company, say, start, type Release } from './company.js'
import { ChargeCard } from './contracts.js'
import { checkLedger, OPENING_CENTS } from './ledger.js'
import { TABLES, type AppBus } from './services.js'
import { leavingNoTrace, losingAcknowledgement, watchingDeliveries } from './stage.js'

/** All processes of the demo share one clock, so the pause at the cut can be a tenth of the default. */
const maxClockErrorMs = 100

const titleOf = ({ name, address }: Transport): string => `${name} (${address})`

/** Tells whether the ledger came out right. */
export async function tell(first: Transport, second: Transport | undefined): Promise<boolean> {
  const move = second === undefined ? '' : `, moving to ${titleOf(second)}`
  console.log(`Payments on ${titleOf(first)}${move}, with the inbox on embedded PGlite`)

  const brokerOf = new Map<string, string>()
  const staged = (broker: Transport, label: string): Transport =>
    watchingDeliveries(leavingNoTrace(broker), (id) => brokerOf.set(id, brokerOf.get(id) ?? label))
  const from = losingAcknowledgement(staged(first, 'old broker'), 'p9', () =>
    say('p9 is charged and committed, but its acknowledgement is lost'),
  )
  const to = second && staged(second, 'new broker')
  const transport = to === undefined ? from : migrating({ from, to, maxClockErrorMs })

  const db = await PGlite.create()
  await db.exec(TABLES)
  await db.query(`insert into accounts select id, $1, id = 'dana' from unnest('{ada,bo,cy,dana}'::text[]) id`, [
    OPENING_CENTS,
  ])
  const company = new Company(db)
  try {
    const release = company.release(transport)
    const began = Date.now()
    await start(release)
    const startMs = Date.now() - began
    await surviveFaults(company, release.shop)
    if (to !== undefined) await changeBroker(company, release, { from, to, startMs })

    console.log('\nThe ledger')
    return await checkLedger(db, company.sent, company.revenue, to && brokerOf)
  } finally {
    await company.stop()
    await db.close()
  }
}

async function surviveFaults(company: Company, shop: AppBus): Promise<void> {
  console.log('\n1. Two workers compete for six commands, and each charge is an event for two groups')
  await company.charge(shop, 'ada', 'bo', 'cy', 'ada', 'bo', 'cy')
  await company.settled()
  say(`${company.revenue.size} payments charged`)

  console.log('\n2. A handler fails once, and the next payment of its account waits behind it')
  await company.charge(shop, 'ada', 'ada')
  await company.settled()

  console.log('\n3. An acknowledgement is lost')
  await company.charge(shop, 'bo')
  await company.until('the redelivery', () => company.seen.duplicate)
  await company.settled()

  console.log('\n4. A poison message becomes a dead letter, and is redriven after the fix')
  await company.charge(shop, 'dana')
  await company.until('the dead letter', () => company.seen.deadLetter)
  for await (const { id, reason, error } of shop.deadLetters(ChargeCard).list())
    say(`${id} is a dead letter (${reason}): ${error}`)
  await company.db.query('update accounts set frozen = false')
  say(`the account is unfrozen, and ${await shop.deadLetters(ChargeCard).redrive()} dead letter is redriven`)
  await company.settled()
}

async function changeBroker(
  company: Company,
  running: Release,
  { from, to, startMs }: { from: Transport; to: Transport; startMs: number },
): Promise<void> {
  console.log('\n5. The broker changes under traffic, with a backlog on the old one')
  await company.stop(running.workers)
  const charged = company.sent.length
  await company.charge(running.shop, 'ada', 'bo', 'cy', 'ada', 'bo', 'cy')
  say(`the workers fall behind: ${company.sent.length - charged} payments wait on the old broker`)

  // Every process must have the time of the cut before it comes.
  const cutAt = new Date(Date.now() + startMs + 1000)
  const next = company.release(migrating({ from, to, cutAt, maxClockErrorMs }))
  for (const handler of next.charging) handler.pause()
  await start(next)
  await company.stop([running.shop])
  say('the same handlers are deployed again, with migrating({ from, to, cutAt })')

  const untilCut = (offsetMs: number): Promise<void> => delay(Math.max(0, cutAt.getTime() + offsetMs - Date.now()))
  const keepSelling = async (): Promise<void> => {
    for (const offsetMs of [-400, -100, 200, 500]) {
      await untilCut(offsetMs)
      await company.charge(next.shop, 'ada', 'bo', 'cy')
    }
  }
  const catchUp = async (): Promise<void> => {
    await untilCut(maxClockErrorMs)
    say('the cut passes while the shop sells, and its payments now go to the new broker')
    for (const handler of next.charging) handler.resume()
  }
  await Promise.all([keepSelling(), catchUp()])
  await company.settled()
  say(`the workers catch up on ${company.sent.length - charged} payments, with each account’s backlog first`)
}
