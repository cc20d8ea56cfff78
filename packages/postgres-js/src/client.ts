import { ignore } from '@waybill/core/internal'
import type { HandlerConnection, PoolClient } from '@waybill/postgres/internal'
import { EventEmitter } from 'node:events'
import type { PoolSql, Reservation } from './library.js'
import { inPgForm, parseRaw } from './results.js'
import { sqlIn, type NativeStatement } from './scoped-sql.js'

/** A reserved connection of postgres.js, which behaves as a client of a `pg` pool. */
export class ReservedClient extends EventEmitter implements PoolClient {
  readonly forHandler: HandlerConnection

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
        this.run(async () =>
          typeof statement === 'string' ? inPgForm(await reserved.unsafe(statement, values)) : statement.send(),
        ),
    }
  }

  /** One of the store's own statements. */
  query(text: string, values: unknown[] = []): Promise<{ rows: unknown[]; command: string }> {
    return this.run(async () => {
      const query = this.reservation.reserved
        .unsafe(
          text,
          values.map((value) => value ?? null),
        )
        .raw()
      return inPgForm(await (query.transform?.(false) ?? query), parseRaw)
    })
  }

  release(destroy: boolean): void {
    this.reservation.end(destroy)
  }

  private async run<T>(statement: () => Promise<T>): Promise<T> {
    if (this.reservation.lost !== undefined) throw this.reservation.lost
    try {
      return await statement()
    } catch (error) {
      // The store must learn why Postgres ended the session, which is the error itself or the cause of a later one.
      const reason: unknown = (error as Error).cause ?? error
      if ((reason as { severity?: unknown }).severity === 'FATAL') this.emit('error', reason)
      throw error
    }
  }
}
