import { ignore, WaybillError } from '@waybill/core/internal'
import { requireMethod, type Pool } from '@waybill/postgres/internal'
import { ReservedClient } from './client.js'
import type { PoolSql, Reservation } from './library.js'
import { inPgForm } from './results.js'
import { reserverForVersion3 } from './version-3.js'

/** What `postgres()` returns, in version 3.4.7 or later. */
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
  requireMethod(sql, 'reserve', 'asPool() takes what postgres() returns, in version 3.4.7 or later.')
  const pool = pools.get(sql) ?? poolOf(sql as PoolSql)
  pools.set(sql, pool)
  return pool
}

function poolOf(sql: PoolSql): PostgresJsPool {
  if (sql.unsafe('').transform === undefined) checkTransforms(sql.options.transform)
  // Only version 4 has `stats`.
  const reserve = 'stats' in sql ? () => reserveInVersion4(sql) : reserverForVersion3(sql)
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
    end(destroy, last) {
      // It closes a connection that is released in a transaction, or whose cancel gets no answer.
      if (destroy) last?.cancel().catch(ignore)
      reserved.release()
    },
  }
}

/** Before version 4.2, a statement cannot leave these out, and the store could not read its own rows. */
function checkTransforms({ column, row }: PoolSql['options']['transform']): void {
  const refuse = (what: string): never => {
    throw new WaybillError('INVALID_OPTIONS', `With ${what}, asPool() needs postgres.js 4.2 or later.`)
  }
  if (row.from !== undefined) refuse('a transform of rows')
  if (column.from !== undefined && column.from('keyHash') !== 'keyHash') refuse('a transform that renames "keyHash"')
}
