import type { Transaction } from '@waybill/core/storage'
import { requireMethod, scopeOf, type Scope } from '@waybill/postgres/internal'
import {
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  type ConnectionProvider,
  type Dialect,
  type DialectAdapter,
  type KyselyConfig,
  type QueryExecutor,
} from 'kysely'
import { ScopeDriver } from './driver.js'

/** Options of `kyselyOn`. */
export interface KyselyOnOptions {
  /** As for `new Kysely()`, which does not tell its own. Default: none. */
  log?: KyselyConfig['log']
}

/** By the adapter, since that is all that a transaction shows of its executor in each version of Kysely. */
const scopes = new WeakMap<DialectAdapter, Scope>()

/** The `tx` of a database or a transaction from `kyselyOn`. */
export function handlerTransactionOf<DB>(db: Kysely<DB>): Transaction | undefined {
  return scopes.get(db.getExecutor().adapter)?.tx
}

/** `db`, with its tables and plugins, on a handler's `ctx.tx`. Its `transaction()` and `startTransaction()` are savepoints. */
export function kyselyOn<DB>(tx: Transaction, db: Kysely<DB>, { log = [] }: KyselyOnOptions = {}): Kysely<DB> {
  const scope = scopeOf(tx, 'kyselyOn')
  requireMethod(db, 'getExecutor', 'kyselyOn() takes ctx.tx, and then your Kysely database.')
  const given = db.getExecutor()
  const driver = new ScopeDriver(scope)
  const adapter = new PostgresAdapter()
  scopes.set(adapter, scope)
  const dialect: Dialect = {
    createDriver: () => driver,
    createAdapter: () => adapter,
    createQueryCompiler: () => given,
    createIntrospector: (database) => new PostgresIntrospector(database),
  }
  const config = { dialect, plugins: [...given.plugins], log }
  const plain = new Kysely<DB>(config).getExecutor()
  // A transaction's callback runs inside the consumer of its connection, which is the one place to give it a scope.
  const provider: ConnectionProvider = {
    provideConnection: (consumer) =>
      scope.enterChild((child) =>
        plain.provideConnection((connection) => consumer(ScopeDriver.bind(connection, child))),
      ),
  }
  return new Kysely<DB>({ config, dialect, driver, executor: showing(adapter, plain.withConnectionProvider(provider)) })
}

/**
 * `executor` with `adapter`, which those made from it by `withSchema` or `withPlugin` keep. Kysely gives each transaction
 * an executor on its one connection, and that gets a new adapter, for the scope of the connection.
 */
function showing(adapter: DialectAdapter, executor: QueryExecutor): QueryExecutor {
  const withConnectionProvider = (provider: ConnectionProvider): QueryExecutor => {
    const own = new PostgresAdapter()
    void provider.provideConnection((connection) => Promise.resolve(scopes.set(own, ScopeDriver.scopeOf(connection))))
    return showing(own, executor.withConnectionProvider(provider))
  }
  return new Proxy(executor, {
    get(_, name) {
      if (name === 'adapter') return adapter
      if (name === 'withConnectionProvider') return withConnectionProvider
      const member: unknown = Reflect.get(executor, name)
      if (typeof member !== 'function') return member
      const method = member.bind(executor) as (...args: unknown[]) => QueryExecutor
      return String(name).startsWith('with') ? (...args: unknown[]) => showing(adapter, method(...args)) : method
    },
  })
}
