import { ignore } from '@waybill/core/internal'
import type { Savepoint, Scope } from '@waybill/postgres/internal'
import { randomUUID } from 'node:crypto'
import { CompiledQuery, type DatabaseConnection, type Driver, type QueryResult, type TransactionSettings } from 'kysely'

/** What `pg`, postgres.js and PGlite tell of a statement. */
interface Result {
  readonly rows: unknown[]
  readonly command?: string
  readonly rowCount?: number | null
  readonly affectedRows?: number
}

const WRITES = ['INSERT', 'UPDATE', 'DELETE', 'MERGE']

class ScopeConnection implements DatabaseConnection {
  savepoint: Savepoint | undefined

  constructor(public scope: Scope) {}

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    const { rows, command = '', rowCount, affectedRows }: Result = await this.scope.query(sql, [...parameters])
    const count = WRITES.includes(command) ? rowCount : affectedRows
    return { rows: rows as Row[], ...(typeof count === 'number' && { numAffectedRows: BigInt(count) }) }
  }

  /** On a cursor of SQL, which every driver can read and which leaves the connection free between chunks. */
  async *streamQuery<Row>({ sql, parameters }: CompiledQuery, chunkSize = 100): AsyncGenerator<QueryResult<Row>> {
    if (!Number.isInteger(chunkSize) || chunkSize <= 0) throw new Error('chunkSize must be a positive integer')
    const cursor = `"${randomUUID()}"`
    await this.scope.query(`declare ${cursor} no scroll cursor for ${sql}`, [...parameters])
    try {
      for (;;) {
        const { rows } = await this.scope.query(`fetch ${chunkSize} from ${cursor}`)
        if (rows.length === 0) return
        yield { rows: rows as Row[] }
      }
    } finally {
      // After a failed fetch this fails too, and would hide the cause.
      await this.scope.query(`close ${cursor}`).catch(ignore)
    }
  }
}

/** Kysely's driver for a handler's transaction, on which a transaction of Kysely's is a savepoint. */
export class ScopeDriver implements Driver {
  constructor(private readonly scope: Scope) {}

  /** Puts a connection of this driver in a scope of its own. */
  static bind(connection: DatabaseConnection, scope: Scope): DatabaseConnection {
    return Object.assign(connection, { scope })
  }

  static scopeOf(connection: DatabaseConnection): Scope {
    return (connection as DatabaseConnection & { scope: Scope }).scope
  }

  acquireConnection(): Promise<DatabaseConnection> {
    return Promise.resolve(new ScopeConnection(this.scope))
  }

  async beginTransaction(connection: ScopeConnection, settings: TransactionSettings): Promise<void> {
    const mode = { isolation: settings.isolationLevel, readOnly: settings.accessMode === 'read only' }
    // `startTransaction` has no callback, and begins outside the scope of its connection.
    const { scope } = connection
    connection.savepoint = await (scope.canBegin ? scope.begin(mode) : scope.savepoint(mode))
  }

  async commitTransaction(connection: ScopeConnection): Promise<void> {
    await connection.savepoint?.release()
    connection.savepoint = undefined
  }

  async rollbackTransaction(connection: ScopeConnection): Promise<void> {
    await connection.savepoint?.rollback()
    connection.savepoint = undefined
  }

  savepoint(connection: DatabaseConnection, name: string): Promise<void> {
    return control(connection, 'savepoint', name)
  }

  rollbackToSavepoint(connection: DatabaseConnection, name: string): Promise<void> {
    return control(connection, 'rollback to', name)
  }

  releaseSavepoint(connection: DatabaseConnection, name: string): Promise<void> {
    return control(connection, 'release', name)
  }

  // The connection is the handler's, so there is nothing to open, return or close.
  async init(): Promise<void> {}
  async releaseConnection(): Promise<void> {}
  async destroy(): Promise<void> {}
}

async function control(connection: DatabaseConnection, command: string, name: string): Promise<void> {
  await connection.executeQuery(CompiledQuery.raw(`${command} "${name.replaceAll('"', '""')}"`))
}
