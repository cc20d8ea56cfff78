import type { ReceivedMessage } from '@waybill/core/internal'
import type { KeyLease, Letter, ParkedKeys, ParkedLetter } from '@waybill/core/storage'
import { randomUUID } from 'node:crypto'
import { sqlStateOf, type Driver } from './database.js'
import { keyHashOf } from './envelope.js'
import { readParked, writeParked } from './parked-envelope.js'

const LETTERS_PER_PAGE = 200
/** A page ends with the message that takes it past this many bytes. */
const PAGE_BYTES = 512 * 1024
const UNDEFINED_TABLE = '42P01'

/** Positions and ids travel as text, since the application may have its own parser for `bigint`. */
interface Row {
  readonly position: string
  readonly envelope: string
  readonly body: Uint8Array
}

/** One subscription's rows in the tables of parked keys. */
export function parkedKeys(driver: Driver, schema: string, namespace: string, subscription: string): ParkedKeys {
  const keys = `"${schema}".waybill_parked_keys`
  const messages = `"${schema}".waybill_parked_messages`
  const purged = `"${schema}".waybill_purged_letters`
  const own = 'namespace = $1 and subscription = $2'
  const lockedKey = `(select id from ${keys} where id = $1::text::bigint for update)`
  const query = <T>(text: string, ...values: unknown[]): Promise<T[]> =>
    driver.query<T>(text, [namespace, subscription, ...values])

  /** Runs an update or delete on some of a key's messages, and tells whether there were any. `$1` is the key's id. */
  async function change(action: string, which: string, ...values: unknown[]): Promise<boolean> {
    return (await driver.query(`${action} where key_id = ${lockedKey} and ${which} returning 1`, values)).length > 0
  }

  function leaseOf(id: string, holder: string, crashes: number, leaseMs: number): KeyLease {
    const held = 'id = $1::text::bigint and holder = $2'
    return {
      crashes,
      async read(limit) {
        const rows = await driver.query<Row & { late: boolean }>(
          withinPageBytes(
            `select position, envelope, body, position <= (select ignore_expiry_until from ${keys} where ${held}) as late from ${messages}
             where key_id = (select id from ${keys} where ${held} and letters = 0) order by position limit ${limit}`,
            'position',
            'late,',
          ),
          [id, holder],
        )
        return rows.map((row) => ({ position: row.position, message: readParked(row), ignoreExpiry: row.late }))
      },
      async renew() {
        const renewal = `update ${keys} set held_until = now() + ${leaseMs} * interval '1 millisecond' where ${held} returning 1`
        return (await driver.query(renewal, [id, holder])).length > 0
      },
      async remove(positions) {
        const which = `ref is null and position = any (string_to_array($2, ',')::bigint[])`
        await change(`delete from ${messages}`, which, id, positions.join())
      },
      async fail(position, letter) {
        const rows = await driver.query(
          `update ${messages} set envelope = $4, ref = $5, failed_at = now()
           where key_id = (select id from ${keys} where ${held} for update) and position = $3::text::bigint
             and coalesce(ref, $5) = $5 returning 1`,
          [id, holder, position, writeParked(letter), letter.failure.ref],
        )
        return rows.length > 0
      },
      // The count is in the key's own row, so the delete sees a message that is being appended at this moment.
      async release() {
        await driver.query(
          `with emptied as (delete from ${keys} where ${held} and messages = 0 returning 1)
           update ${keys} set holder = null, held_until = now(), takes = 0 where ${held} and not exists (select from emptied)`,
          [id, holder],
        )
      },
    }
  }

  function letterOf(row: Row & { readonly id: string; readonly parked: number }): ParkedLetter {
    const message = readParked(row) as Letter
    const which = 'position = $2::text::bigint and ref = $3'
    const values = [row.id, row.position, message.failure.ref]
    const resume = `update ${messages} set envelope = $4, body = $5, ref = null, failed_at = null`
    return {
      message,
      parked: row.parked,
      async resume(again, ignoreExpiry) {
        const last = `select max(position) from ${messages} where key_id = id`
        const isLetter = `exists (select from ${messages} where key_id = id and ${which})`
        if (ignoreExpiry)
          await driver.query(
            `update ${keys} set ignore_expiry_until = (${last}) where id = $1::text::bigint and ${isLetter}`,
            values,
          )
        return change(resume, which, ...values, writeParked(again), again.body)
      },
      async remove() {
        const rows = await driver.query(
          `with gone as (delete from ${messages} where key_id = ${lockedKey} and ${which} returning fingerprint),
           kept as (
             insert into ${purged} (namespace, subscription, key_hash, sent_at, fingerprint)
             select $4::text, $5::text, $6::text, $7::float8, fingerprint from gone on conflict do nothing)
           select 1 from gone`,
          [...values, namespace, subscription, keyHashOf(message.key), message.sentAt],
        )
        return rows.length > 0
      },
    }
  }

  const rowOf = ({ message, fingerprint }: { message: ReceivedMessage; fingerprint: Uint8Array }): unknown[] => [
    keyHashOf(message.key),
    fingerprint,
    writeParked(message),
    message.body,
  ]

  return {
    canRenew: driver.hasSpare,
    async lookUp(wanted) {
      const rows = await query<{ parked: boolean; until: number | null }>(
        `select exists (select from ${keys} where ${own} and key_hash = hash) as parked,
           (select max(sent_at) from ${purged} where ${own} and key_hash = hash) as until
         from unnest(string_to_array($3, ',')) with ordinality as wanted (hash, place) order by place`,
        wanted.map(keyHashOf).join(),
      )
      return rows.map(({ parked, until }) => ({ parked, purgedUntil: until ?? undefined }))
    },
    async wasPurged({ message: { key, sentAt }, fingerprint }) {
      const which = '(key_hash, sent_at, fingerprint) = ($3::text, $4::float8, $5::bytea)'
      return (
        (await query(`select 1 from ${purged} where ${own} and ${which}`, keyHashOf(key), sentAt, fingerprint)).length >
        0
      )
    },
    async park(letter) {
      await query(
        `with parked as (
           insert into ${keys} as known (namespace, subscription, key_hash) values ($1, $2, $3)
           on conflict (namespace, subscription, key_hash) do update set takes = known.takes returning id)
         insert into ${messages} as known (key_id, fingerprint, envelope, body, ref, failed_at)
         select id, $4::bytea, $5::text, $6::bytea, $7::text, now() from parked
         on conflict (key_id, fingerprint) do nothing`,
        ...rowOf(letter),
        letter.message.failure.ref,
      )
    },
    async append(message) {
      const rows = await query(
        `with parked as (select id from ${keys} where ${own} and key_hash = $3 for update),
         added as (
           insert into ${messages} (key_id, fingerprint, envelope, body) select id, $4::bytea, $5::text, $6::bytea from parked
           on conflict (key_id, fingerprint) do nothing)
         select 1 from parked`,
        ...rowOf(message),
      )
      return rows.length > 0
    },
    async take(limit, leaseMs) {
      const holder = randomUUID()
      const rows = await query<{ id: string; takes: number }>(
        `update ${keys} set holder = $3, held_until = now() + ${leaseMs} * interval '1 millisecond', takes = takes + 1
         where id = any (array (
           select id from ${keys} where ${own} and letters = 0 and (holder is null or held_until < now())
           order by held_until limit ${limit} for update skip locked))
         returning id::text, takes`,
        holder,
      )
      return rows.map(({ id, takes }) => leaseOf(id, holder, takes - 1, leaseMs))
    },
    async *letters() {
      // The command may be newer than the tables.
      const [start] = await driver
        .query<{ now: string }>(`select extract(epoch from now())::text as now, exists (select from ${keys})`)
        .catch((error: unknown) => {
          if (sqlStateOf((error as Error).cause) === UNDEFINED_TABLE) return []
          throw error
        })
      if (start === undefined) return
      for (let last = { id: '0', position: '0' }; ;) {
        const rows = await query<Row & { id: string; parked: number }>(
          withinPageBytes(
            `select key_id, key_id::text as id, position, envelope, body, messages - letters as parked
             from ${messages} join ${keys} on id = key_id
             where ${own} and ref is not null and extract(epoch from failed_at) <= $3::text::numeric
               and (key_id, position) > ($4::text::bigint, $5::text::bigint)
             order by key_id, position limit ${LETTERS_PER_PAGE}`,
            'key_id, position',
            'id, parked,',
          ),
          start.now,
          last.id,
          last.position,
        )
        const end = rows.at(-1)
        if (end === undefined) return
        last = end
        yield rows.map(letterOf)
      }
    },
    async stats() {
      const [stats] = await query<Awaited<ReturnType<ParkedKeys['stats']>>>(
        `select count(*)::int as "parkedKeys", coalesce(sum(messages - letters), 0)::float8 as "parkedMessages",
           coalesce(sum(letters), 0)::int as "deadLetters",
           greatest(0, round(1000 * extract(epoch from now() - min(parked_at))))::float8 as "oldestParkedAgeMs"
         from ${keys} where ${own}`,
      )
      return stats as NonNullable<typeof stats>
    },
  }
}

/** The rows of `select`, in `order`, up to the one with which their bodies pass `PAGE_BYTES`. */
function withinPageBytes(select: string, order: string, columns: string): string {
  const sorted = order.replaceAll(/\w+/g, 'sized.$&')
  return `select ${columns} position::text, envelope, body
    from (select *, sum(length(body)) over (order by ${order}) - length(body) as bytes_before from (${select}) page) sized
    where bytes_before < ${PAGE_BYTES} order by ${sorted}`
}
