import { deferred, ignore, WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import {
  requireIsolation,
  requireMethod,
  scopeOf,
  standsFor,
  type Queryable,
  type Scope,
} from '@waybill/postgres/internal'
import { lend, type Loan } from './pool.js'

/** A generated Prisma client, with or without extensions. */
export interface PrismaClientLike {
  readonly $transaction: unknown
  readonly $extends: unknown
}

/** The client that the `$transaction` of `P` gives to its callback. */
export type PrismaTransactionOf<P> = Omit<P, '$connect' | '$disconnect' | '$on' | '$use' | '$extends'>

interface Options {
  readonly isolationLevel?: string
}

interface Operation {
  readonly args: unknown
  readonly query: (args: unknown) => PromiseLike<unknown>
}

interface Client {
  $extends(extension: { query: { $allOperations(operation: Operation): Promise<unknown> } }): Client
  $transaction<T>(
    work: (trx: object) => Promise<T>,
    options: Options & { maxWait: number; timeout: number },
  ): Promise<T>
}

type Work = ((trx: object) => PromiseLike<unknown>) | readonly PromiseLike<unknown>[]

/** The handler's own timeout is the limit, so Prisma's are as long as a timer can be. */
const NO_LIMITS = { maxWait: 2 ** 31 - 1, timeout: 2 ** 31 - 1 }

/** What Prisma sends around the callback of an interactive transaction. */
const OWN_STATEMENT = /^(?:BEGIN|COMMIT|ROLLBACK|SET TRANSACTION ISOLATION LEVEL (.+))$/

/**
 * `prisma`, with its extensions, on a handler's `ctx.tx`. Its `$transaction()` is a savepoint. The client's adapter must be
 * `new PrismaPg(prismaPool(pool))`, with the store's pool.
 */
export async function prismaOn<P extends PrismaClientLike>(
  tx: Transaction,
  prisma: P,
): Promise<PrismaTransactionOf<P>> {
  const scope = scopeOf(tx, 'prismaOn')
  requireMethod(prisma, '$extends', 'prismaOn() takes ctx.tx, and then your client of Prisma 7.')
  if (!('connect' in scope.statements.connection)) {
    throw new WaybillError('INVALID_OPTIONS', "prismaOn() needs a store on the pg pool that Prisma's adapter has.")
  }
  scope.statements.checkOpen()
  const client = prisma as unknown as Client

  /** Prisma's own nested transactions cannot overlap, and it runs a list of operations outside the transaction. */
  function withSavepoints(trx: object, outer: Scope): object {
    const $transaction = (work: Work, options: Options = {}): Promise<unknown> =>
      outer.transaction({ isList: typeof work !== 'function' }, (nested) =>
        inPrismaTransaction(client, nested, options, (inner) =>
          typeof work === 'function' ? work(withSavepoints(inner, nested)) : inOrder(work),
        ),
      )
    const get = (target: object, name: string | symbol): unknown =>
      name === '$transaction' ? $transaction : Reflect.get(target, name)
    return standsFor(outer, new Proxy(trx, { get }))
  }

  const opened = deferred<object>()
  inPrismaTransaction(client, scope, {}, (trx) => {
    opened.resolve(withSavepoints(trx, scope))
    return scope.statements.closed
  }).catch(opened.reject)
  return opened.promise as Promise<PrismaTransactionOf<P>>
}

/**
 * Runs an interactive transaction of Prisma on the handler's connection, without the `begin` and `commit` around `work`.
 * Outside such a transaction, Prisma would join the `findUnique` calls of several handlers into one statement.
 */
function inPrismaTransaction<T>(
  client: Client,
  scope: Scope,
  { isolationLevel }: Options,
  work: (trx: object) => PromiseLike<T>,
): Promise<T> {
  let isWorking = false
  const query = async (statement: { text: string }): ReturnType<Queryable['query']> => {
    const own = isWorking ? null : OWN_STATEMENT.exec(statement.text)
    if (own === null) return scope.statements.query(statement as unknown as string)
    const isolation = own[1]?.toLowerCase()
    if (isolation !== undefined) await requireIsolation(scope, isolation)
    return { rows: [] }
  }
  const loan: Loan = { client: { query, release: ignore, on: ignore, removeListener: ignore }, taken: false }
  // An operation waits for its turn here, since Prisma's batching hides the caller from the statements themselves.
  const inTurns = client.$extends({ query: { $allOperations: ({ args, query }) => scope.inTurn(() => query(args)) } })
  const run = async (trx: object): Promise<T> => {
    if (!loan.taken) {
      throw new WaybillError(
        'INVALID_OPTIONS',
        'prismaOn() needs a client whose adapter is new PrismaPg(prismaPool(pool)).',
      )
    }
    isWorking = true
    try {
      return await work(trx)
    } finally {
      isWorking = false
    }
  }
  return lend(loan, () => inTurns.$transaction(run, { ...NO_LIMITS, ...(isolationLevel && { isolationLevel }) }))
}

async function inOrder(operations: readonly PromiseLike<unknown>[]): Promise<unknown[]> {
  const results: unknown[] = []
  for (const operation of operations) results.push(await operation)
  return results
}
