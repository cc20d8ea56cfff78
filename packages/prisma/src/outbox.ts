import type { Transaction } from '@waybill/core/storage'
import { requireMethod, transactionFor } from '@waybill/postgres/internal'

/** What Waybill uses of the client that Prisma's `$transaction` gives to its callback. */
export interface PrismaTransaction {
  $queryRawUnsafe(text: string, ...values: unknown[]): PromiseLike<unknown>
  /** Only the client outside a transaction has it. */
  $connect?: never
}

/** An interactive transaction of Prisma, as the `tx` of a send. */
export function asTransaction(trx: PrismaTransaction): Transaction {
  requireMethod(trx, '$queryRawUnsafe', 'asTransaction() takes the client that $transaction() of Prisma 7 gives.')
  return transactionFor(trx, (text, values) => trx.$queryRawUnsafe(text, ...values))
}
