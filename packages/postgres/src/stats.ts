import type { StoreStats } from '@waybill/core/storage'
import type { Driver } from './database.js'
import { unservedOrigins } from './outbox-monitor.js'

/** Postgres counts by reading, and every replica asks at every scrape. Beyond this the planner's estimate serves. */
const MAX_COUNTED = 100_000

/** It takes no lock that a handler or a relay would wait for. */
export async function readStats(driver: Driver, schema: string, namespace: string): Promise<StoreStats> {
  const outbox = `from "${schema}".waybill_outbox where namespace = $1`
  const rows = {
    inbox: `from "${schema}".waybill_inbox where namespace = $1`,
    outboxBacklog: `${outbox} and error is null`,
    setAside: `${outbox} and set_aside_at is not null and error is not null`,
    blocked: `${outbox} and set_aside_at is not null and error is null`,
    stranded: `${outbox} and set_aside_at is null and origin in (select id from (${unservedOrigins(schema)}) unserved)`,
  }
  const counts = Object.entries(rows).map(
    ([name, from]) => `(select count(*) from (select ${from} limit ${MAX_COUNTED}) counted)::int as "${name}"`,
  )
  const [stats] = (await driver.query<StoreStats>(
    `select ${counts.join()}, greatest(0, round(1000 * extract(epoch from now() - min(created_at))))::float8 as "outboxOldestAgeMs"
     from (select created_at ${rows.outboxBacklog} order by position limit ${MAX_COUNTED}) oldest`,
    [namespace],
  )) as [StoreStats]

  const estimates: Partial<Record<keyof typeof rows, number>> = {}
  for (const name of Object.keys(rows) as (keyof typeof rows)[]) {
    if (stats[name] < MAX_COUNTED) continue
    type Explained = { 'QUERY PLAN': [{ Plan: { 'Plan Rows': number } }] }
    const [row] = await driver.query<Explained>(`explain (format json) select ${rows[name]}`, [namespace])
    estimates[name] = Math.max(MAX_COUNTED, row?.['QUERY PLAN'][0].Plan['Plan Rows'] ?? 0)
  }
  return { ...stats, ...estimates }
}
