import type { StoreContext } from '@waybill/core/storage'
import { ignore, repeat, sleep } from '@waybill/core/internal'
import type { Driver } from './database.js'
import { inOneStatement, type Origins } from './origins.js'
import type { Outbox } from './outbox.js'

const CHECK_INTERVAL_MS = 2000
const REFRESH_INTERVAL_MS = 60_000

/** An origin counts as served for this long after a relay's last heartbeat. */
const HEARTBEAT_LIFE = `interval '10 seconds'`

/** A relay learns of a new origin at its next check, and until then the origin's rows are no problem. */
const GRACE = `interval '5 seconds'`

/** The origins of the namespace `$1` that have no relay, as SQL. The empty id stands for the rows of the first release. */
export function unservedOrigins(schema: string): string {
  const origins = `"${schema}".waybill_origins where namespace = $1`
  const served = `relayed_at > now() - ${HEARTBEAT_LIFE}`
  return `select id, service, transport, address from ${origins} and (${served}) is not true
    union all select '', null, null, null where not exists (select from ${origins} and ${served})`
}

interface Status {
  readonly stranded: { service: string | null; transport: string | null; address: string | null }[]
  readonly blocked: boolean
  /** For each broker of the bus. */
  readonly shared: readonly boolean[]
}

/**
 * Writes the relays' heartbeats, and reports to `health()` the rows that will not move without an operator. Those are the
 * whole namespace's, so a bus has one monitor however many brokers it has.
 */
export class OutboxMonitor {
  private readonly shared = new Map<Origins, boolean>()

  constructor(
    private readonly driver: Driver,
    private readonly outbox: Pick<Outbox, 'unblock'>,
    private readonly brokers: readonly Origins[],
    private readonly settings: { readonly schema: string; readonly relay: boolean },
    private readonly context: StoreContext,
  ) {}

  /** Whether the namespace has origins on another broker than this one. */
  isShared(origins: Origins): boolean {
    return this.shared.get(origins) === true
  }

  /** Checks again and again, until `signal` aborts. */
  watch(signal: AbortSignal): Promise<void> {
    const { clock } = this.context
    let refreshedAt = clock.monotonic()
    const step = async (): Promise<void> => {
      await sleep(clock, CHECK_INTERVAL_MS, signal, 'routine')
      if (signal.aborted) return
      const isDue = clock.monotonic() - refreshedAt > REFRESH_INTERVAL_MS
      if (isDue) refreshedAt = clock.monotonic()
      // Not awaited, since a slow broker must not delay the heartbeat. The link reports the broker's errors.
      for (const origins of this.brokers) void (isDue ? origins.refresh() : origins.identify()).catch(ignore)
      await this.check()
    }
    return repeat(step, { clock, signal, report: (error) => this.context.report('Checking the outbox', error) })
  }

  async check(): Promise<void> {
    if (this.settings.relay) for (const origins of this.brokers) await this.heartbeat(origins)
    const { stranded, blocked, shared } = await this.status()
    for (const [index, origins] of this.brokers.entries()) this.shared.set(origins, shared[index] === true)
    // Someone may have deleted the row that was set aside with SQL of their own.
    if (blocked && this.settings.relay) await this.outbox.unblock()

    const writers = stranded.map(({ service, transport, address }) =>
      service === null ? 'the first release wrote' : `"${service}" wrote for ${transport} at ${address}`,
    )
    const remedy = 'Start a relay on that broker, or hand them to this one with "waybill outbox retry --stranded".'
    const problem = `No relay serves the rows that ${writers.join(', and those that ')}. ${remedy}`
    this.context.report('Stranded rows in the outbox', stranded.length > 0 ? problem : undefined)
    const behind = 'Rows wait behind a row of their key that is set aside. "waybill outbox list" shows it, and why.'
    this.context.report('Blocked rows in the outbox', blocked ? behind : undefined)
  }

  private async heartbeat(origins: Origins): Promise<void> {
    const table = `"${this.settings.schema}".waybill_origins`
    const { sql, values } = origins.served
    await this.driver.query(
      `update ${table} set relayed_at = now() where id in (
         select id from ${table} where ${sql} and (relayed_at > now() - interval '1 second') is not true
         for update skip locked)`,
      [...values],
    )
  }

  private async status(): Promise<Status> {
    const { schema } = this.settings
    const rows = `"${schema}".waybill_outbox where namespace = $1`
    const { tests, values } = inOneStatement(this.brokers.map(({ served }) => served))
    const shared = tests.map(
      (sql) => `exists (select from "${schema}".waybill_origins where namespace = $1 and (${sql}) is not true)`,
    )
    const [status] = await this.driver.query<Status>(
      `select
         (select coalesce(json_agg(unserved order by id), '[]') from (${unservedOrigins(schema)}) unserved
          where (select true from ${rows} and origin between unserved.id and unserved.id and set_aside_at is null and created_at < now() - ${GRACE}
                 order by origin, channel, position limit 1)) as stranded,
         (select true from ${rows} and set_aside_at is not null and error is null
          order by channel, key_hash limit 1) is not null as blocked,
         json_build_array(${shared.join()}) as shared`,
      values,
    )
    return status as Status
  }
}
