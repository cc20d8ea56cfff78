import type { Transaction } from '@waybill/core/storage'
import { requireMethod, transactionFor } from '@waybill/postgres/internal'
import { CompiledQuery, type Transaction as KyselyTransaction } from 'kysely'
import { handlerTransactionOf } from './handler.js'

/** A Kysely transaction, as the `tx` of a send. */
export function asTransaction<DB>(trx: KyselyTransaction<DB>): Transaction {
  requireMethod(trx, 'executeQuery', "asTransaction() takes the transaction that Kysely's db.transaction() gives.")
  return (
    handlerTransactionOf(trx) ??
    transactionFor(trx, (text, values) => trx.withoutPlugins().executeQuery(CompiledQuery.raw(text, values)))
  )
}
