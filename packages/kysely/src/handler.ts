import type { Transaction } from '@waybill/core/storage'
import { requireMethod, scopeOf } from '@waybill/postgres/internal'
import {
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  type ConnectionProvider,
  type Dialect,
  type DialectAdapter,
  type KyselyConfig,
} from 'kysely'
import { ScopeDriver } from './driver.js'

/** Options of `kyselyOn`. */
export interface KyselyOnOptions {
  /** As for `new Kysely()`, which does not tell its own. Default: none. */
  log?: KyselyConfig['log']
}

/** By the adapter, since that is what a database shares with its transactions and with those made by `withSchema`. */
const handlerTransactions = new WeakMap<DialectAdapter, Transaction>()

/** The `ctx.tx` that a database or a transaction from `kyselyOn` is on. */
export function handlerTransactionOf<DB>(db: Kysely<DB>): Transaction | undefined {
  return handlerTransactions.get(db.getExecutor().adapter)
}

/** `db`, with its tables and plugins, on a handler's `ctx.tx`. Its `transaction()` and `startTransaction()` are savepoints. */
export function kyselyOn<DB>(tx: Transaction, db: Kysely<DB>, { log = [] }: KyselyOnOptions = {}): Kysely<DB> {
  const scope = scopeOf(tx, 'kyselyOn')
  requireMethod(db, 'getExecutor', 'kyselyOn() takes ctx.tx, and then your Kysely database.')
  const given = db.getExecutor()
  const driver = new ScopeDriver(scope)
  const adapter = new PostgresAdapter()
  handlerTransactions.set(adapter, tx)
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
  return new Kysely<DB>({ config, dialect, driver, executor: plain.withConnectionProvider(provider) })
}
