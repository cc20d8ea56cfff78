import type { Transaction } from '@waybill/core/storage'
import { requireMethod, transactionFor } from '@waybill/postgres/internal'

/** The `sql` that `sql.begin` gives to its callback, or one from `sql.reserve`. The pool has neither of the last two members. */
export type PostgresJsTransaction = { unsafe(text: string, values: never): PromiseLike<unknown> } & (
  { readonly savepoint: unknown } | { readonly release: unknown }
)

/** A postgres.js transaction, or a reserved connection after its `begin`, as the `tx` of a send. */
export function asTransaction(sql: PostgresJsTransaction): Transaction {
  requireMethod(sql, 'unsafe', "asTransaction() takes the sql that postgres.js's sql.begin() gives.")
  return transactionFor(sql, (text, values) => sql.unsafe(text, values as never))
}
