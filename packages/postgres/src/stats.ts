import type { StoreStats } from '@waybill/core/storage'
import type { Driver } from './database.js'
import { stateOfRow } from './outbox-admin.js'

/** Postgres counts by reading, and every replica asks at every scrape. Beyond this the planner's estimate serves. */
const MOST_COUNTED = 100_000

interface Counts {
  readonly inbox: number
  readonly waiting: number
  readonly aside: number
  readonly blocked: number
  readonly stranded: number
  readonly age: number
}

/** It takes no lock that a handler or a relay would wait for. */
export async function readStats(driver: Driver, schema: string, namespace: string): Promise<StoreStats> {
  const inbox = `from "${schema}".waybill_inbox where namespace = $1`
  const outbox = `from "${schema}".waybill_outbox where namespace = $1`
  const counting = (test: string): string => `(count(*) filter (where state ${test}))::int`
  const [counts] = (await driver.query<Counts>(
    `select (select count(*) from (select ${inbox} limit ${MOST_COUNTED}) ids)::int as inbox,
       ${counting("<> 'set-aside'")} as waiting, ${counting("= 'set-aside'")} as aside,
       ${counting("= 'blocked'")} as blocked, ${counting("= 'stranded'")} as stranded,
       greatest(0, round(1000 * extract(epoch from now() - min(created_at) filter (where state <> 'set-aside'))))::float8 as age
     from (select created_at, ${stateOfRow(schema)} as state ${outbox} order by position limit ${MOST_COUNTED}) oldest`,
    [namespace],
  )) as [Counts]

  async function atLeast(counted: number, rows: string): Promise<number> {
    type Explained = { 'QUERY PLAN': [{ Plan: { 'Plan Rows': number } }] }
    const [row] = await driver.query<Explained>(`explain (format json) select ${rows}`, [namespace])
    return Math.max(counted, row?.['QUERY PLAN'][0].Plan['Plan Rows'] ?? 0)
  }

  const { waiting, aside, blocked, stranded, age } = counts
  return {
    inbox: counts.inbox < MOST_COUNTED ? counts.inbox : await atLeast(counts.inbox, inbox),
    outboxBacklog: waiting + aside < MOST_COUNTED ? waiting : await atLeast(waiting, `${outbox} and error is null`),
    outboxOldestAgeMs: age,
    setAside: aside,
    blocked,
    stranded,
  }
}
