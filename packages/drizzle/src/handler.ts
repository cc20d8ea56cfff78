import { WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import { requireMethod, scopeOf, standsFor, type Scope } from '@waybill/postgres/internal'

/** A Drizzle database on `pg`, postgres.js or PGlite. */
export interface DrizzleDatabase {
  transaction(work: never): Promise<unknown>
  execute(query: never): PromiseLike<unknown>
}

/** What Drizzle sends to `pg` around a transaction's callback. On the other drivers it calls `begin` or `transaction`. */
const OWN_STATEMENTS = ['begin', 'commit', 'rollback']

type Work = (trx: object) => Promise<unknown>

/** Drizzle has no public way to put a database on another connection, so these are its own fields. */
interface Internals {
  readonly constructor: new (dialect: unknown, session: Session, schema: unknown) => object
  readonly dialect: unknown
  readonly session: Session
  readonly $cache?: unknown
  /** Set by `withReplicas`. */
  readonly $primary?: Internals
}

interface Session {
  readonly client?: object
  /** Drizzle 1 has `relations` where earlier versions have `schema`. */
  readonly schema?: unknown
  readonly relations?: unknown
  transaction(work: Work): Promise<unknown>
}

/**
 * `db`, with its schema, casing and logger, on a handler's `ctx.tx`. Its `transaction()` is a savepoint.
 */
export function drizzleOn<D extends DrizzleDatabase>(tx: Transaction, db: D): Omit<D, '$client'> {
  const scope = scopeOf(tx, 'drizzleOn')
  requireMethod(db, 'transaction', 'drizzleOn() takes ctx.tx, and then your Drizzle database.')
  const given = db as unknown as Internals
  const { constructor: Database, dialect, session, $cache } = given.$primary ?? given
  checkDriver(session, scope)

  const sessionOn = (client: object): Session => Object.create(session, { client: { value: client } }) as Session

  /** Drizzle's own nested transactions share savepoint names, and would undo each other's work if they overlapped. */
  function withSavepoints(handle: object, outer: Scope): object {
    const transaction = (work: Work, config: { isolationLevel?: string; accessMode?: string } = {}): Promise<unknown> =>
      outer.transaction({ isolation: config.isolationLevel, readOnly: config.accessMode === 'read only' }, (nested) =>
        inDrizzleTransaction(nested, sessionOn, (trx) => work(withSavepoints(trx, nested))),
      )
    return standsFor(outer, Object.assign(handle, { transaction }))
  }

  const database = new Database(dialect, sessionOn(clientIn(scope)), session.relations ?? session.schema)
  return withSavepoints(Object.assign(database, { $cache }), scope) as D
}

/** Lets Drizzle make its transaction object. The savepoint stands in for the `begin` and `commit` that it sends around `work`. */
function inDrizzleTransaction(scope: Scope, sessionOn: (client: object) => Session, work: Work): Promise<unknown> {
  let isWorking = false
  const query = (statement: { text: string }, values: unknown[]): Promise<unknown> =>
    isWorking || !OWN_STATEMENTS.includes(statement.text)
      ? scope.query(statement as unknown as string, values)
      : Promise.resolve({ rows: [] })
  const begin = (run: (client: object) => Promise<unknown>): Promise<unknown> => run(clientIn(scope))
  return sessionOn({ query, begin, transaction: begin }).transaction(async (trx) => {
    isWorking = true
    try {
      return await work(trx)
    } finally {
      isWorking = false
    }
  })
}

function clientIn(scope: Scope): object {
  return scope.statements.connection.postgresJs?.sqlIn(scope) ?? { query: scope.query }
}

/** Each of Drizzle's drivers passes its own options to `query`, and another driver would give it rows that it misreads. */
function checkDriver({ client }: Session, scope: Scope): void {
  const { connection } = scope.statements
  const [ours, theirs] = [driverOf(connection.postgresJs?.pool ?? connection), driverOf(client ?? {})]
  const isOtherPool = connection.postgresJs !== undefined && connection.postgresJs.pool !== client
  if (ours === theirs && !isOtherPool) return
  throw new WaybillError(
    'INVALID_OPTIONS',
    `drizzleOn() needs a Drizzle database on the store's own ${ours} pool, and this one is on another (${theirs}).`,
  )
}

function driverOf(client: object): string {
  if ('unsafe' in client) return 'postgres.js'
  if ('exec' in client) return 'PGlite'
  return 'connect' in client ? 'pg' : 'an unknown driver'
}
