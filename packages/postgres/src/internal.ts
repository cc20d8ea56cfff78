/** What the adapters for ORMs and for postgres.js are written against. It is not published. */
export type { Pool, PoolClient, Queryable } from './database.js'
export { requireMethod, scopeOf, standsFor, transactionFor } from './orm.js'
export { requireIsolation, type HandlerConnection, type Mode, type Savepoint, type Scope } from './scope.js'
