import type { Transaction } from '@waybill/core/storage'
import { requireMethod, transactionFor } from '@waybill/postgres/internal'

/** What Waybill uses of the `sql` that postgres.js's `sql.begin` gives to its callback. */
export interface PostgresJsTransaction {
  unsafe(text: string, values: never): PromiseLike<unknown>
  /** Only the pool has it. */
  end?: never
}

/** A postgres.js transaction, or a reserved connection after its `begin`, as the `tx` of a send. */
export function asTransaction(sql: PostgresJsTransaction): Transaction {
  requireMethod(sql, 'unsafe', "asTransaction() takes the sql that postgres.js's sql.begin() gives.")
  return transactionFor(sql, (text, values) => sql.unsafe(text, values as never))
}
