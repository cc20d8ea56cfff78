import { WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import { handlerTransactionOf } from './handler-transaction.js'
import type { Scope } from './scope.js'

const transactions = new WeakMap<object, Transaction>()

/** The scope of a handler's `ctx.tx`. `caller` is the name of the function that was given `tx`. */
export function scopeOf(tx: Transaction, caller: string): Scope {
  const scope = handlerTransactionOf(tx)?.scope
  if (scope !== undefined) return scope
  throw new WaybillError(
    'INVALID_OPTIONS',
    `${caller}() takes the ctx.tx or batch.tx of an effectively-once handler on a Postgres store.`,
  )
}

/** Makes `transactionFor` give the handler's own `tx` for an ORM's object on it, since `ctx.send` takes no other. */
export function standsFor<Handle extends object>(tx: Transaction, handle: Handle): Handle {
  transactions.set(handle, tx)
  return handle
}

/** The `tx` for an ORM's transaction. It is the same at each call, since sends keep their order within one `tx`. */
export function transactionFor(handle: object, query: Transaction['query']): Transaction {
  const transaction = transactions.get(handle) ?? { query }
  transactions.set(handle, transaction)
  return transaction
}

/** Refuses an argument that lacks a method by which its library is known. */
export function requireMethod(value: unknown, method: string, text: string): void {
  if (typeof (Object(value) as Record<string, unknown>)[method] === 'function') return
  throw new WaybillError('INVALID_OPTIONS', text)
}
