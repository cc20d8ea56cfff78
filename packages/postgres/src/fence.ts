import { ignore, WaybillError } from '@waybill/core/transport'
import { sqlStateOf, type Queryable } from './database.js'
import { controlsTransaction } from './statements.js'

const IN_FAILED_TRANSACTION = '25P02'

const fenced = new WeakSet<object>()

/** Whether this is a handler's `ctx.tx`, which runs one statement at a time, and none after its transaction. */
export function isFenced(tx: object): boolean {
  return fenced.has(tx)
}

/**
 * Stands between a handler and its connection. Once the transaction is over the connection belongs to someone else,
 * and a late statement of a handler that timed out would commit with their work.
 */
export class Fence {
  /** The error that last failed the transaction, whether or not the handler let it through. */
  failure: unknown
  /** Set if the handler did something after which its writes must not commit. */
  violation: WaybillError | undefined
  /** What the handler gets. It takes the arguments of the driver's own `query`, so query builders can run on it. */
  readonly tx = { query: (...args: Parameters<Queryable['query']>) => this.query(args) }
  private readonly pending = new Set<Promise<unknown>>()
  private last: Promise<unknown> = Promise.resolve()
  private closed = false

  constructor(
    private readonly connection: Queryable,
    private readonly interrupted: AbortSignal,
  ) {
    fenced.add(this.tx)
  }

  /** Refuses further statements. If some are under way, it returns a promise of their end. */
  close(): Promise<unknown> | undefined {
    this.closed = true
    if (this.pending.size === 0) return undefined
    // Whatever was to follow that statement will be refused, so a commit could keep a debit without its credit.
    this.violate('The handler returned while a statement was still running. Await every ctx.tx.query().')
    return Promise.allSettled(this.pending)
  }

  private query(args: Parameters<Queryable['query']>): ReturnType<Queryable['query']> {
    // `pg` has deprecated a query on a client that is running another.
    const waits = this.pending.size > 0 && returnsPromise(args)
    const result = waits ? this.last.then(() => this.run(args)) : this.run(args)
    if (result instanceof Promise) {
      this.last = result.catch(ignore)
      this.pending.add(result)
      result.then(
        () => this.pending.delete(result),
        (error: unknown) => {
          this.pending.delete(result)
          if (sqlStateOf(error) !== IN_FAILED_TRANSACTION) this.failure = error
        },
      )
    }
    return result
  }

  private run(args: Parameters<Queryable['query']>): ReturnType<Queryable['query']> {
    const refusal = this.refusal(args[0])
    return refusal === undefined ? this.connection.query(...args) : Promise.reject(refusal)
  }

  private violate(text: string): WaybillError {
    return (this.violation ??= new WaybillError('TRANSACTION_FAILED', text))
  }

  private refusal(statement: string | { text?: string }): WaybillError | undefined {
    if (this.closed || this.interrupted.aborted) {
      const cause: unknown = this.interrupted.reason
      return new WaybillError('HANDLER_ENDED', 'ctx.tx was used after its handler ended or was interrupted.', { cause })
    }
    if (!controlsTransaction(typeof statement === 'string' ? statement : (statement.text ?? ''))) return undefined
    return this.violate(
      'A handler must not begin, commit or roll back ctx.tx. Return to commit, throw to roll back, or use a savepoint.',
    )
  }
}

/** With a cursor or a callback, `pg` returns no promise. */
function returnsPromise(args: readonly unknown[]): boolean {
  const { submit, callback } = Object(args[0]) as { submit?: unknown; callback?: unknown }
  return ![submit, callback, ...args].some((argument) => typeof argument === 'function')
}
