import { WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import { placeOf } from './handler-transaction.js'
import type { Scope } from './scope.js'

const transactions = new WeakMap<object, Transaction>()

/** The scope of a handler's `ctx.tx`. `caller` is the name of the function that was given `tx`. */
export function scopeOf(tx: Transaction, caller: string): Scope {
  const scope = placeOf(tx)?.scope
  if (scope !== undefined) return scope
  throw new WaybillError(
    'INVALID_OPTIONS',
    `${caller}() takes the ctx.tx or batch.tx of an effectively-once handler on a Postgres store.`,
  )
}

/** Makes `transactionFor` give the `tx` of `scope` for an ORM's object on it. */
export function standsFor<Handle extends object>(scope: Scope, handle: Handle): Handle {
  transactions.set(handle, scope.tx)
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
