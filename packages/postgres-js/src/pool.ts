import { ignore } from '@waybill/core/internal'
import { requireMethod, type Pool } from '@waybill/postgres/internal'
import { ReservedClient } from './client.js'
import type { PoolSql, Reservation } from './library.js'
import { inPgForm } from './results.js'
import { reserverForVersion3 } from './version-3.js'

/** What `postgres()` returns, in version 3.4 or 4. */
export interface PostgresJs {
  reserve(): Promise<unknown>
  readonly options: { readonly max: number }
}

/** A postgres.js pool as `postgresStore` takes it. Its `query`, which is also `ctx.tx.query`, is `sql.unsafe`. */
export interface PostgresJsPool extends Pool {
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- The caller names its rows, as with `pg`.
  query<Row = Record<string, unknown>>(
    text: string,
    values?: unknown[],
  ): Promise<{ rows: Row[]; rowCount: number | null; command: string }>
}

/** Buses share their limit on handlers by the pool's identity. */
const pools = new WeakMap<PostgresJs, PostgresJsPool>()

/** Your postgres.js pool, for `postgresStore`. Waybill reserves its connections one at a time, and never ends it. */
export function asPool(sql: PostgresJs): PostgresJsPool {
  requireMethod(sql, 'reserve', 'asPool() takes what postgres() returns, in version 3.4 or later.')
  const pool = pools.get(sql) ?? poolOf(sql as PoolSql)
  pools.set(sql, pool)
  return pool
}

function poolOf(sql: PoolSql): PostgresJsPool {
  const reserve = sql.batch === undefined ? reserverForVersion3(sql) : () => reserveInVersion4(sql)
  return {
    options: sql.options,
    connect: async () => new ReservedClient(sql, await reserve()),
    query: (async (text, values = []) => inPgForm(await sql.unsafe(text, values))) as PostgresJsPool['query'],
    // postgres.js emits no event for a broken connection.
    on: ignore,
  }
}

async function reserveInVersion4(sql: PoolSql): Promise<Reservation> {
  const reserved = await sql.reserve()
  return {
    reserved,
    end(destroy) {
      // It closes a connection that is released in a transaction, or whose cancel gets no answer.
      if (destroy) reserved.cancel?.().catch(ignore)
      reserved.release()
    },
  }
}
