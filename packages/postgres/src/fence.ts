import { WaybillError } from '@waybill/core/transport'
import type { Queryable } from './database.js'
import { controlsTransaction } from './statements.js'

/**
 * Stands between a handler and its connection. Once the transaction is over the connection belongs to someone else,
 * and a late statement of a handler that timed out would commit with their work.
 */
export class Fence {
  /** The first statement that failed, whether or not the handler let it through. */
  firstError: unknown
  /** Set if the handler tried to end the transaction itself. */
  violation: WaybillError | undefined
  /** What the handler gets. It takes the arguments of the driver's own `query`, so query builders can run on it. */
  readonly tx = { query: (...args: Parameters<Queryable['query']>) => this.query(args) }
  private readonly pending = new Set<Promise<unknown>>()
  private closed = false

  constructor(
    private readonly connection: Queryable,
    private readonly interrupted: AbortSignal,
  ) {}

  /** Refuses further statements, and resolves when those under way have settled. */
  async close(): Promise<void> {
    this.closed = true
    await Promise.allSettled(this.pending)
  }

  private query(args: Parameters<Queryable['query']>): ReturnType<Queryable['query']> {
    const refusal = this.refusal(args[0])
    // With a cursor or a callback, pg returns no promise.
    const result = refusal === undefined ? this.connection.query(...args) : Promise.reject(refusal)
    if (result instanceof Promise) {
      this.pending.add(result)
      void result.catch((error: unknown) => (this.firstError ??= error)).finally(() => this.pending.delete(result))
    }
    return result
  }

  private refusal(statement: string | { text?: string }): WaybillError | undefined {
    if (this.closed || this.interrupted.aborted) {
      const cause: unknown = this.interrupted.reason
      return new WaybillError('HANDLER_ENDED', 'ctx.tx was used after its handler ended or was interrupted.', { cause })
    }
    if (!controlsTransaction(typeof statement === 'string' ? statement : (statement.text ?? ''))) return undefined
    return (this.violation = new WaybillError(
      'TRANSACTION_FAILED',
      'A handler must not begin, commit or roll back ctx.tx. Return to commit, throw to roll back, or use a savepoint.',
    ))
  }
}
