import { WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import { scopeOf, standsFor } from '@waybill/postgres/internal'
import type { PostgresJs } from './pool.js'

/** The `sql` that the `begin` of `S` gives to its callback: postgres.js's `TransactionSql`. */
export type TransactionSqlOf<S> = S extends { begin(mode: string, work: (sql: infer T) => never): unknown } ? T : never

/**
 * `sql`, with its types and transforms, on a handler's `ctx.tx`. Its `savepoint()` and `begin()` are savepoints. The store
 * must be on `asPool(sql)`.
 */
export function sqlOn<S extends PostgresJs>(tx: Transaction, sql: S): TransactionSqlOf<S> {
  const scope = scopeOf(tx, 'sqlOn')
  const { postgresJs } = scope.statements.connection
  if (postgresJs?.pool !== sql) {
    throw new WaybillError('INVALID_OPTIONS', 'sqlOn() takes ctx.tx, and then the sql of postgresStore(asPool(sql)).')
  }
  return postgresJs.sqlIn(scope, standsFor) as TransactionSqlOf<S>
}
