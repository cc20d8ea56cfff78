import { truncate, type Transaction } from '@waybill/core/storage'
import { messageOf, type Channel, type Message } from '@waybill/core/transport'
import { randomUUID } from 'node:crypto'
import type { Driver } from './database.js'
import { writeEnvelope } from './envelope.js'

export interface Row {
  readonly position: string
  readonly contract: string
  readonly envelope: string
  readonly body: Uint8Array
}

const BATCH_ROWS = 500
const BATCH_BYTES = 8 * 1024 * 1024
const MAX_ERROR_BYTES = 2048

/** How long the rows of a relay that died wait for another. */
export const LEASE_MS = 3000

/** One namespace's rows in the outbox. Each method is one statement, so it works behind transaction-mode pooling. */
export class Outbox {
  private readonly holder = randomUUID()
  private readonly rows: string
  private readonly leases: string

  constructor(
    private readonly driver: Driver,
    schema: string,
    private readonly namespace: string,
  ) {
    this.rows = `"${schema}".waybill_outbox`
    this.leases = `"${schema}".waybill_relay_leases`
  }

  async write(tx: Transaction, channel: Channel, message: Message): Promise<void> {
    await tx.query(
      `insert into ${this.rows} (namespace, channel, contract, envelope, body) values ($1, $2, $3, $4, $5)`,
      [this.namespace, channel.name, channel.contract, writeEnvelope(channel, message), message.body],
    )
  }

  /** The channels that have rows waiting and no relay at work. It steps through the index, and reads no backlog. */
  async unattended(): Promise<string[]> {
    const next = (condition: string): string =>
      `select channel from ${this.rows} where namespace = $1 and set_aside_at is null ${condition} order by channel limit 1`
    const rows = await this.driver.query<{ name: string }>(
      `with recursive waiting (name) as (
         (${next('')}) union all select (${next('and channel > name')}) from waiting where name is not null)
       select name from waiting
       where name is not null and not exists (select from ${this.leases} where channel = name and expires_at > now())`,
      [this.namespace],
    )
    return rows.map(({ name }) => name)
  }

  /** Takes or renews the channel's lease. False if another relay has it. */
  async lease(channel: string): Promise<boolean> {
    const rows = await this.driver.query(
      `insert into ${this.leases} as lease values ($1, $2, now() + interval '${LEASE_MS} milliseconds')
       on conflict (channel) do update set holder = excluded.holder, expires_at = excluded.expires_at
       where lease.holder = excluded.holder or lease.expires_at <= now() returning 1`,
      [channel, this.holder],
    )
    return rows.length > 0
  }

  async endLease(channel: string): Promise<void> {
    await this.driver.query(`delete from ${this.leases} where channel = $1 and holder = $2`, [channel, this.holder])
  }

  /** The oldest waiting rows. There is no cursor, since a position is drawn before its commit and can appear late. */
  oldest(channel: string): Promise<Row[]> {
    return this.driver.query<Row>(
      `select batch.position::text, contract, envelope, body from (
         select *, sum(octet_length(body) + octet_length(envelope))
           over (order by position rows between unbounded preceding and 1 preceding) as bytes_before
         from ${this.rows} where namespace = $1 and channel = $2 and set_aside_at is null
         order by position limit ${BATCH_ROWS}) batch
       where coalesce(bytes_before, 0) < ${BATCH_BYTES} order by batch.position`,
      [this.namespace, channel],
    )
  }

  async remove(rows: readonly Row[]): Promise<void> {
    const positions = rows.map(({ position }) => position).join()
    await this.driver.query(`delete from ${this.rows} where position = any (string_to_array($1, ',')::bigint[])`, [
      positions,
    ])
  }

  async setAside({ position }: Row, error: unknown): Promise<void> {
    const text = truncate(messageOf(error).replaceAll('\0', ' '), MAX_ERROR_BYTES)
    await this.driver.query(
      `update ${this.rows} set set_aside_at = now(), error = $2 where position = $1::text::bigint`,
      [position, text],
    )
  }
}
