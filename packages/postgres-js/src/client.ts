import { ignore } from '@waybill/core/internal'
import type { HandlerConnection, PoolClient } from '@waybill/postgres/internal'
import { EventEmitter } from 'node:events'
import type { PoolSql, Query, Reservation } from './library.js'
import { inPgForm, parseRaw } from './results.js'
import { sqlIn, type NativeStatement } from './scoped-sql.js'

/** A reserved connection of postgres.js, which behaves as a client of a `pg` pool. */
export class ReservedClient extends EventEmitter implements PoolClient {
  readonly forHandler: HandlerConnection
  private last: Query | undefined

  constructor(
    pool: PoolSql,
    private readonly reservation: Reservation,
  ) {
    super()
    const { reserved } = reservation
    this.on('error', ignore)
    this.forHandler = {
      postgresJs: { pool, sqlIn: (scope, made) => sqlIn(scope, reserved, made) },
      query: (statement: string | NativeStatement, values = []) =>
        typeof statement === 'string'
          ? this.run(reserved.unsafe(statement, values), async (query) => inPgForm(await query))
          : this.run(statement.query, () => statement.send()),
    }
  }

  /** One of the store's own statements. */
  query(text: string, values: unknown[] = []): Promise<{ rows: unknown[]; command: string }> {
    const parameters = values.map((value) => value ?? null)
    const query = this.reservation.reserved.unsafe(text, parameters).raw()
    void query.transform?.(false)
    return this.run(query, async () => inPgForm(await query, parseRaw))
  }

  release(destroy: boolean): void {
    this.reservation.end(destroy, this.last)
  }

  private async run<T>(query: Query, send: (query: Query) => Promise<T>): Promise<T> {
    if (this.reservation.lost !== undefined) throw this.reservation.lost
    this.last = query
    try {
      return await send(query)
    } catch (error) {
      // The store must learn why Postgres ended the session, which is the error itself or the cause of a later one.
      const reason: unknown = (error as Error).cause ?? error
      if ((reason as { severity?: unknown }).severity === 'FATAL') this.emit('error', reason)
      throw error
    }
  }
}
