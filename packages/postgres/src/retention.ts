import type { StoreContext } from '@waybill/core/storage'
import { repeat, sleep } from '@waybill/core/internal'
import type { Driver } from './database.js'
import type { Settings } from './options.js'

const BATCH_ROWS = 1000
const CLEAN_UP_INTERVAL_MS = 60_000
/** Between full batches, so that a large clean-up leaves room for the handlers. */
const BATCH_PAUSE_MS = 10
/** Longer than a subscription is without a worker, after which a purged letter's delivery could come again. */
const PURGED_KEPT_DAYS = 30

/** A row for a further source of an id begins with 0xfe, and holds that id's hash. */
const ID_HASH = `case when substr(message_id, 1, 1) = decode('fe', 'hex') then substr(message_id, 2, 32) else sha256(message_id) end`

/**
 * Deletes the inbox's expired rows until `signal` aborts, in short transactions that never wait for each other. A row
 * that was written before its subscription's retention grew, or whose id has had a dead letter, gets a later expiry instead.
 * So does one whose message may have a copy behind a parked key.
 */
export function deleteExpiredIds(
  driver: Driver,
  settings: Settings,
  context: StoreContext,
  signal: AbortSignal,
): Promise<void> {
  const inbox = `"${settings.schema}".waybill_inbox`
  const { clock } = context
  let pauseMs = 0
  const deleteBatch = async (): Promise<void> => {
    await sleep(clock, pauseMs, signal, 'routine')
    if (signal.aborted) return
    pauseMs = 0
    const expired = await driver.query(
      `with parked as (
         select namespace, subscription, min(parked_at) as since from "${settings.schema}".waybill_parked_keys group by 1, 2),
       expired as (
         select ids.ctid as tid, coalesce(
           (select now() + interval '100 years' from "${settings.schema}".waybill_dead_letter_ids letters
            where (letters.namespace, letters.subscription) = (ids.namespace, ids.subscription) and id_hash = ${ID_HASH}),
           case when seen_at + keep_ms * interval '1 millisecond' > since
             then greatest(now() + interval '1 day', seen_at + keep_ms * interval '1 millisecond') end,
           seen_at + keep_ms * interval '1 millisecond') as needed_until
         from ${inbox} ids left join "${settings.schema}".waybill_subscriptions using (namespace, subscription)
           left join parked using (namespace, subscription)
         where expires_at < now() limit ${BATCH_ROWS} for update of ids skip locked),
       forgotten as (
         delete from "${settings.schema}".waybill_purged_letters where purged_at < now() - interval '${PURGED_KEPT_DAYS} days'),
       extended as (
         update ${inbox} set expires_at = (select needed_until from expired where tid = ${inbox}.ctid)
         where ctid = any (array (select tid from expired where needed_until > now()))),
       deleted as (
         delete from ${inbox} where ctid = any (array (select tid from expired where (needed_until > now()) is not true)))
       select from expired`,
    )
    pauseMs = expired.length === BATCH_ROWS ? BATCH_PAUSE_MS : CLEAN_UP_INTERVAL_MS
  }
  return repeat(deleteBatch, { clock, signal, report: (error) => context.report('Cleaning the inbox', error) })
}
