import type { Transaction } from '@waybill/core/storage'
import { requireMethod, transactionFor } from '@waybill/postgres/internal'
import { CompiledQuery, type Kysely } from 'kysely'
import { handlerTransactionOf } from './handler.js'

/** A transaction from Kysely's `db.transaction()` or `db.startTransaction()`, whatever its tables. */
export interface KyselyTransaction {
  readonly isTransaction: true
}

/** A Kysely transaction, as the `tx` of a send. */
export function asTransaction(transaction: KyselyTransaction): Transaction {
  requireMethod(
    transaction,
    'executeQuery',
    "asTransaction() takes the transaction that Kysely's db.transaction() gives.",
  )
  const trx = transaction as unknown as Kysely<unknown>
  return (
    handlerTransactionOf(trx) ??
    transactionFor(trx, (text, values) => trx.withoutPlugins().executeQuery(CompiledQuery.raw(text, values)))
  )
}
