import type { Transaction } from '@waybill/core/storage'
import { requireMethod, transactionFor } from '@waybill/postgres/internal'
import { sql, type SQL } from 'drizzle-orm'

/** What Waybill uses of the `tx` that Drizzle's `db.transaction` gives to its callback. */
export interface DrizzleTransaction {
  execute(query: never): PromiseLike<unknown>
  rollback(): never
}

/** A Drizzle transaction, as the `tx` of a send. */
export function asTransaction(trx: DrizzleTransaction): Transaction {
  requireMethod(trx, 'execute', "asTransaction() takes the transaction that Drizzle's db.transaction() gives.")
  return transactionFor(trx, async (text, values) => {
    try {
      return await trx.execute(withValues(text, values) as never)
    } catch (error) {
      // Drizzle's own error lists the parameters, which hold the message's headers and payload.
      throw error instanceof Error && 'params' in error ? error.cause : error
    }
  })
}

/** Drizzle numbers parameters itself, so each `$n` becomes its value. */
function withValues(text: string, values: readonly unknown[]): SQL {
  const parts = text.split(/\$(\d+)/)
  return sql.join(parts.map((part, index) => (index % 2 === 0 ? sql.raw(part) : sql.param(values[Number(part) - 1]))))
}
