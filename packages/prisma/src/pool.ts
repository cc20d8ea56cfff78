import { requireMethod, type Pool } from '@waybill/postgres/internal'
import { AsyncLocalStorage } from 'node:async_hooks'

/** A connection for the next `connect()` of a `prismaPool`. */
export interface Loan {
  readonly client: object
  taken: boolean
}

const loans = new AsyncLocalStorage<Loan>()

/** Runs `work`, whose first request for a connection gets that of the loan. */
export function lend<T>(loan: Loan, work: () => T): T {
  return loans.run(loan, work)
}

/**
 * The store's `pg` pool, for `new PrismaPg()`. It is the same pool, except that `prismaOn` can give Prisma a handler's
 * connection through it.
 */
export function prismaPool<P extends Pool>(pool: P): P {
  requireMethod(pool, 'connect', 'prismaPool() takes a pg Pool.')
  // Prisma's adapter tells a pool from its settings with `instanceof`, which a proxy passes.
  return new Proxy(pool, {
    get(target, name) {
      const loan = name === 'connect' ? loans.getStore() : undefined
      if (loan?.taken === false) {
        return () => {
          loan.taken = true
          return Promise.resolve(loan.client)
        }
      }
      const value: unknown = Reflect.get(target, name)
      return typeof value === 'function' && name !== 'constructor' ? (value.bind(target) as unknown) : value
    },
  })
}
