import type { Pool } from 'pg'
import type { Send } from '../contestants/contestant.js'
import { withHandWrittenInbox } from '../contestants/hand-written-inbox.js'
import { bare, loadWaybill } from '../contestants/index.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { expectCommitted, openDatabase } from '../trial/database.js'
import { burstOf, ratesOf, runConcurrently, SENDS_IN_FLIGHT, throughputOf } from '../trial/load.js'
import type { Payment } from '../trial/payment.js'
import { timed } from '../trial/timed.js'
import type { Trial } from '../trial/trial.js'
import { ratioTo, type Measure, type Scenario } from './scenario.js'

const SECONDS = 3
const WARM_UP_SECONDS = 6
const SIZE = 500

/** Runs the `insert` of some payments, and counts them. */
type Write = (payments: readonly Payment[], insert: () => Promise<unknown>) => Promise<void>
type Opener = (trial: Trial, pool: Pool, write: Write) => Promise<Send>

function rowOf({ serial, accountId, cents, currency, memo }: Payment): unknown[] {
  return [serial, accountId, cents, currency, memo]
}

const inBatches: Opener = async (trial, pool, write) => {
  const { payCommand, storingBusOf } = await loadWaybill()
  const Pay = payCommand()
  const bus = await storingBusOf(trial, pool)
  const table = `${trial.name}.payments`
  const insert = `insert into ${table} select * from json_populate_recordset(null::${table}, $1)`
  bus.handleBatch(Pay, { delivery: 'effectively-once', size: SIZE }, async (items, { tx }) => {
    const payments = items.map(({ payload }) => payload)
    await write(payments, () => tx.query(insert, [JSON.stringify(payments)]))
  })
  await bus.start()
  return (payment) => bus.send(Pay, payment)
}

const inTransactions: Opener = (trial, pool, write) => {
  const insert = { name: 'insert', text: `insert into ${trial.name}.payments values ($1, $2, $3, $4, $5)` }
  return withHandWrittenInbox(trial, pool, (tx, payment) =>
    write([payment], () => tx.query({ ...insert, values: rowOf(payment) })),
  )
}

/** The least that a commit for each message can cost: the id and the row in one prepared statement. */
const inStatements: Opener = async (trial, pool, write) => {
  await pool.query(`create table ${trial.name}.inbox (id text primary key)`)
  const text = `with claimed as (insert into ${trial.name}.inbox values ($6) on conflict do nothing returning 1)
    insert into ${trial.name}.payments select $1, $2, $3, $4, $5 from claimed`
  const handle = (payment: Payment, id?: string): Promise<void> =>
    write([payment], () => pool.query({ name: 'insert', text, values: [...rowOf(payment), id] }))
  return bare(trial, handle, {})
}

function measure(open: Opener): Measure {
  return async (trial) => {
    const pool = await openDatabase(trial)
    const table = `${trial.name}.payments`
    await pool.query(`create table ${table} (serial int, "accountId" text, cents int, currency text, memo text)`)
    const counter = new ArrivalCounter(trial)
    let inserts = 0
    let held = Promise.resolve()
    const send = await open(trial, pool, async (payments, insert) => {
      await held
      await insert()
      inserts++
      payments.forEach(counter.record)
    })
    const unprofiled = { ...trial, profile: undefined }
    const { rate = NaN } = await throughputOf(unprofiled, counter, burstOf(counter, send), SECONDS, WARM_UP_SECONDS)

    // The handlers wait until a backlog is there. It is of whole batches, so that the last one does not wait to fill.
    const backlog = SIZE * Math.ceil((rate * SECONDS * trial.scale) / SIZE)
    let release = (): void => undefined
    held = new Promise((resolve) => (release = resolve))
    await runConcurrently(backlog, SENDS_IN_FLIGHT, () => send(counter.next()))
    inserts = 0
    const timing = await timed(trial, () => {
      release()
      return counter.until(0)
    })
    await expectCommitted(pool, `select count(*)::int as total from ${table}`, counter.sent)
    return { ...ratesOf(backlog, timing), sendingRate: rate, batchSize: backlog / inserts }
  }
}

const rate = { metric: 'rate', of: 'waybill' } as const

export const batches: Scenario = {
  name: 'batches',
  title: 'Batches of 500 into Postgres, effectively once',
  rounds: 3,
  needsPostgres: true,
  contestants: { waybill: measure(inBatches), bare: measure(inTransactions), statement: measure(inStatements) },
  rows: () => [
    { id: 'bare', title: 'A transaction for each message', ...rate, against: ratioTo('bare'), target: { atLeast: 5 } },
    { id: 'statement', title: 'One statement for each message', ...rate, against: ratioTo('statement') },
    {
      id: 'sending',
      title: 'A transaction for each, while sending',
      metric: 'sendingRate',
      of: 'waybill',
      against: ratioTo('bare'),
    },
    { id: 'size', title: 'Messages in the mean batch', metric: 'batchSize', of: 'waybill' },
  ],
}
