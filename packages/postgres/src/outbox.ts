import { truncate } from '@waybill/core/storage'
import { messageOf } from '@waybill/core/internal'
import { randomUUID } from 'node:crypto'
import type { Driver } from './database.js'
import { identifiersOf, keyHashOf } from './envelope.js'
import { inOneStatement, type Origins } from './origins.js'
import type { WritersEnded } from './poll-schedule.js'

export interface Row {
  readonly position: string
  readonly contract: string
  readonly envelope: string
  readonly body: Uint8Array
  /** `null` without `orderBy`. */
  readonly keyHash: string | null
}

/** A row as the relay reads it. */
export interface WaitingRow extends Row {
  /** Empty for a row of the first release, which has no `keyHash` either. */
  readonly origin: string
  /** The marker of its origin's broker. */
  readonly marker: string | null
  /** Whether it was written for the broker that its channel has left, and not for the relay's own. */
  readonly isInherited: boolean
  /** Whether an earlier row of its key is set aside or blocked. */
  readonly isBlocked: boolean
}

const BATCH_ROWS = 500
const BATCH_BYTES = 8 * 1024 * 1024
const UNBLOCK_ROWS = 10_000
const MAX_ERROR_BYTES = 2048

/** How long the rows of a relay that died wait for another. */
export const LEASE_MS = 3000

/** The rows whose positions are in `$1`, joined by commas. */
export const AT_POSITIONS = `position = any (string_to_array($1, ',')::bigint[])`

/**
 * The relay's statements on one namespace's rows. Each method is one statement, so it works behind transaction-mode pooling.
 *
 * A row that is set aside has `set_aside_at` and an `error`. One that is blocked behind it has only `set_aside_at`, which
 * takes it out of the index of waiting rows, so that any number of them leave the other keys their speed.
 */
export class Outbox {
  private readonly holder = randomUUID()
  private readonly rows: string
  private readonly leases: string
  private readonly originsTable: string

  constructor(
    private readonly driver: Driver,
    schema: string,
    private readonly namespace: string,
    private readonly origins: Origins,
    /** The rows of the first release name no broker. This one of the bus's gets them. */
    private readonly defaultOrigins: Origins,
  ) {
    this.rows = `"${schema}".waybill_outbox`
    this.leases = `"${schema}".waybill_relay_leases`
    this.originsTable = `"${schema}".waybill_origins`
  }

  /**
   * The channels that have rows waiting for this broker or for one of `others`, and no relay at work under the lease with
   * this suffix. `isOwn`: some are for this broker. It steps through the index, and reads no backlog.
   */
  channelsWithoutRelay(leaseSuffix: string, others: readonly Origins[]): Promise<{ name: string; isOwn: boolean }[]> {
    const { sql, values } = this.sources(others)
    const suffix = `$${values.length + 1}`
    const next = (origin: string, channel: string): string =>
      `select channel from ${this.rows} where namespace = $1 and set_aside_at is null
         and (origin, channel) > (${origin}, ${channel}) and origin <= ${origin} order by origin, channel limit 1`
    return this.driver.query(
      `with recursive ${sql}, waiting (source, own, name) as (
         select id, own, (${next('sources.id', "''")}) from sources
         union all select source, own, (${next('source', 'name')}) from waiting where name is not null)
       select name, bool_or(own) as "isOwn" from waiting
       where name is not null and not exists (select from ${this.leases} where channel = name || ${suffix} and expires_at > now())
       group by name`,
      [...values, leaseSuffix],
    )
  }

  /** It draws a transaction id, which is higher than that of every transaction that has written so far. */
  watchWriters(): WritersEnded {
    let horizon: string | null = null
    return async () => {
      const [row] = await this.driver.query<{ horizon: string; ended: boolean }>(
        `select id::text as horizon, txid_snapshot_xmin(txid_current_snapshot()) >= id as ended
         from coalesce($1::text::bigint, txid_current()) id`,
        [horizon],
      )
      horizon = row?.horizon ?? null
      return row?.ended === true
    }
  }

  /** Takes or renews the lease. False if another relay has it. */
  async lease(name: string): Promise<boolean> {
    const rows = await this.driver.query(
      `insert into ${this.leases} as lease values ($1, $2, now() + interval '${LEASE_MS} milliseconds')
       on conflict (channel) do update set holder = excluded.holder, expires_at = excluded.expires_at
       where lease.holder = excluded.holder or lease.expires_at <= now() returning 1`,
      [name, this.holder],
    )
    return rows.length > 0
  }

  async endLease(name: string): Promise<void> {
    await this.driver.query(`delete from ${this.leases} where channel = $1 and holder = $2`, [name, this.holder])
  }

  /**
   * The oldest waiting rows, with those for the broker that the channel was cut over `from`. One statement reads both, so
   * it never sees a key's later row without the earlier. There is no cursor, since a position is drawn before its commit
   * and can appear late.
   */
  oldest(channel: string, from: Origins | undefined): Promise<WaitingRow[]> {
    const { sql, values } = this.sources(from === undefined ? [] : [from])
    const name = `$${values.length + 1}`
    return this.driver.query<WaitingRow>(
      `with ${sql},
       batch as (
         select waiting.*, marker, own, sum(octet_length(body) + octet_length(envelope))
           over (order by position rows between unbounded preceding and 1 preceding) as bytes_before
         from sources, lateral (
           select * from ${this.rows} where namespace = $1 and set_aside_at is null
             and ${inOrder('origin, channel', `sources.id, ${name}`)} limit ${BATCH_ROWS}) waiting
         order by position limit ${BATCH_ROWS}),
       blockers as materialized (
         select keys.key_hash, first.position as blocked_after
         from (select distinct key_hash from batch where key_hash is not null) keys, lateral (
           select position from ${this.rows} where namespace = $1 and set_aside_at is not null
             and ${inOrder('channel, key_hash', `${name}, keys.key_hash`, 'origin in (select id from sources)')} limit 1) first)
       select batch.position::text, contract, envelope, body, origin, marker, key_hash as "keyHash", not own as "isInherited",
         (batch.position > blocked_after) is true as "isBlocked"
       from batch left join blockers using (key_hash)
       where coalesce(bytes_before, 0) < ${BATCH_BYTES} order by batch.position`,
      [...values, channel],
    )
  }

  /** Gives rows of the first release an origin and their key, so that only one broker gets them. */
  async adopt(rows: readonly Row[]): Promise<void> {
    await this.driver.query(
      `update ${this.rows} set origin = $3, key_hash = nullif(hash, '')
       from unnest(string_to_array($1, ',')::bigint[], string_to_array($2, ',')) given (at, hash)
       where position = at and origin = ''`,
      [
        positionsOf(rows),
        rows.map(({ envelope }) => keyHashOf(identifiersOf(envelope).key) ?? '').join(),
        this.defaultOrigins.id,
      ],
    )
  }

  async remove(rows: readonly Row[]): Promise<void> {
    await this.driver.query(`delete from ${this.rows} where ${AT_POSITIONS}`, [positionsOf(rows)])
  }

  async setAside(row: Row, error: unknown): Promise<void> {
    const text = truncate(messageOf(error).replaceAll('\0', ' '), MAX_ERROR_BYTES)
    await this.driver.query(`update ${this.rows} set set_aside_at = now(), error = $2 where ${AT_POSITIONS}`, [
      row.position,
      text,
    ])
  }

  async block(rows: readonly Row[]): Promise<void> {
    await this.driver.query(`update ${this.rows} set set_aside_at = now() where ${AT_POSITIONS}`, [positionsOf(rows)])
  }

  /**
   * Lets the blocked rows of each key wait again, oldest first, unless the key's first is set aside. It steps through the
   * index, and reads one row of a key that stays blocked.
   */
  async unblock(): Promise<void> {
    const setAsideRows = `from ${this.rows} where namespace = $1 and set_aside_at is not null`
    const firstAfter = (key: string): string =>
      `select channel, key_hash, error ${setAsideRows} and key_hash is not null and (channel, key_hash) > (${key})
       order by channel, key_hash, position limit 1`
    const statement = `with recursive firsts as (
        (${firstAfter("'', ''")})
        union all select next.* from firsts, lateral (${firstAfter('firsts.channel, firsts.key_hash')}) next)
      update ${this.rows} set set_aside_at = null where position = any (array (
        select freed.position from firsts, lateral (
          select position ${setAsideRows} and ${inOrder('channel, key_hash', 'firsts.channel, firsts.key_hash', 'error is null')}
          limit ${UNBLOCK_ROWS}) freed
        where firsts.error is null)) returning 1`
    while ((await this.driver.query(statement, [this.namespace])).length >= UNBLOCK_ROWS);
  }

  /** The origins to read from, as a common table expression: this broker's, which are `own`, and those of `others`. */
  private sources(others: readonly Origins[]): { sql: string; values: readonly unknown[] } {
    const own = this.origins.candidates
    const { tests, values } = inOneStatement([own, ...others.map(({ inherited }) => inherited)])
    const selects = [
      `select id, marker, (${own.sql}) is true as own from ${this.originsTable} where ${tests.join(' or ')}`,
    ]
    if (this.defaultOrigins === this.origins) selects.push(`select '', null, true`)
    else if (others.includes(this.defaultOrigins)) selects.push(`select '', null, false`)
    return { sql: `sources as (${selects.join(' union all ')})`, values }
  }
}

/**
 * The rows whose `columns` have these `values`, by position. It is written as a range, so that only the index on those
 * columns gives the order. For an equality the planner may choose the primary key, and read the whole backlog.
 */
function inOrder(columns: string, values: string, condition = 'true'): string {
  return `(${columns}) >= (${values}) and (${columns}) <= (${values}) and ${condition} order by ${columns}, position`
}

function positionsOf(rows: readonly Row[]): string {
  return rows.map(({ position }) => position).join()
}
