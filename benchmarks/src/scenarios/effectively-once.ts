import type { Pool } from 'pg'
import type { Send } from '../contestants/contestant.js'
import { withHandWrittenInbox, type Effect } from '../contestants/hand-written-inbox.js'
import { loadWaybill } from '../contestants/index.js'
import { expectCommitted, openDatabase } from '../trial/database.js'
import { burstOf, throughputOf } from '../trial/load.js'
import { accountIds } from '../trial/payment.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import type { Trial } from '../trial/trial.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

const SECONDS = 1.5
/** V8 compiles a function once it has run often enough. At this pace, both sides speed up for about this long. */
const WARM_UP_SECONDS = 6

type Opener = (trial: Trial, pool: Pool, effect: Effect) => Promise<Send>

const withInbox: Opener = async (trial, pool, effect) => {
  const { payCommand, storingBusOf } = await loadWaybill()
  const Pay = payCommand()
  const bus = await storingBusOf(trial, pool)
  bus.handle(Pay, { delivery: 'effectively-once' }, (payment, ctx) => effect(ctx.tx, payment))
  await bus.start()
  return (payment) => bus.send(Pay, payment)
}

function measure(open: Opener): Measure {
  return async (trial) => {
    const pool = await openDatabase(trial)
    const accounts = `${trial.name}.accounts`
    await pool.query(`create table ${accounts} (id text primary key, payments int not null default 0)`)
    await pool.query(`insert into ${accounts} select unnest($1::text[])`, [accountIds])
    const counter = new ArrivalCounter(trial)
    const send = await open(trial, pool, async (tx, payment) => {
      await tx.query(`update ${accounts} set payments = payments + 1 where id = $1`, [payment.accountId])
      counter.record(payment)
    })
    const sample = await throughputOf(trial, counter, burstOf(counter, send), SECONDS, WARM_UP_SECONDS)
    await expectCommitted(pool, `select sum(payments)::int as total from ${accounts}`, counter.sent)
    return sample
  }
}

export const effectivelyOnce: Scenario = {
  name: 'effectively-once',
  title: 'Effectively once',
  rounds: 5,
  published: true,
  needsPostgres: true,
  contestants: { waybill: measure(withInbox), bare: measure(withHandWrittenInbox) },
  rows: () => [
    {
      id: 'bare',
      title: 'Fastest client with a hand-written inbox',
      metric: 'rate',
      of: 'waybill',
      against: ratioTo('bare'),
      target: { atLeast: 1 },
    },
  ],
}
