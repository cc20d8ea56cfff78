import { deferred, ignore, WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import { sqlStateOf, type Queryable } from './database.js'
import { controlsSavepoint, controlsTransaction } from './statements.js'

const IN_FAILED_TRANSACTION = '25P02'

const handlerTransactions = new WeakMap<Transaction, HandlerTransaction>()

/** The `HandlerTransaction` behind a handler's `ctx.tx`, if `tx` is one. */
export function handlerTransactionOf(tx: Transaction): HandlerTransaction | undefined {
  return handlerTransactions.get(tx)
}

/**
 * The `ctx.tx` of a handler. It runs one statement at a time, and refuses statements once the transaction is over. The
 * connection then belongs to someone else, and a late statement of a handler that timed out would commit with their
 * work.
 */
export class HandlerTransaction {
  /** The error that last failed the transaction, whether or not the handler let it through. */
  failure: unknown
  /** Set if the handler did something after which its writes must not commit. */
  violation: WaybillError | undefined
  /** What the handler gets. It takes the arguments of the driver's own `query`, so query builders can run on it. */
  readonly tx = { query: (...args: Parameters<Queryable['query']>) => this.query(args) }
  private readonly pending = new Set<Promise<unknown>>()
  /** Each resolves when its send has settled. */
  private readonly sends = new Set<Promise<void>>()
  /** Resolves when the handler's statements that wait for a send have been queued. */
  private held: Promise<void> | undefined
  private last: Promise<unknown> = Promise.resolve()
  private closed = false

  constructor(
    private readonly connection: Queryable,
    private readonly interrupted: AbortSignal,
  ) {
    handlerTransactions.set(this.tx, this)
  }

  /** Refuses further statements. If some are under way, it returns a promise of their end. */
  close(): Promise<unknown> | undefined {
    this.closed = true
    if (this.pending.size === 0 && this.held === undefined) return undefined
    // The statements that were to follow the running one will be refused, so a commit could keep a debit without its
    // credit.
    this.violate('The handler returned while a statement was still running. Await every ctx.tx.query().')
    return Promise.allSettled(this.pending)
  }

  /**
   * Keeps a send in its place among the handler's savepoint statements, however long its schema and middleware take.
   * Otherwise a rollback could undo a send that was called before its savepoint.
   */
  beginSend(): { insert: Queryable['query']; end: () => void } {
    const { promise, resolve } = deferred()
    const ahead = this.held
    this.sends.add(promise)
    return {
      insert: (...args) => ahead?.then(() => this.enqueue(args)) ?? this.enqueue(args),
      end: () => {
        this.sends.delete(promise)
        resolve()
      },
    }
  }

  private query(args: Parameters<Queryable['query']>): ReturnType<Queryable['query']> {
    const waitsForSends = this.sends.size > 0 && controlsSavepoint(textOf(args[0]))
    if ((this.held === undefined && !waitsForSends) || !returnsPromise(args)) return this.enqueue(args)
    const turn = Promise.all([this.held, ...(waitsForSends ? this.sends : [])])
    const result = turn.then(() => this.enqueue(args))
    const held = turn.then(() => {
      if (this.held === held) this.held = undefined
    })
    this.held = held
    // As for any statement, a failure that the handler never awaits fails the run and not the process.
    result.catch(ignore)
    return result
  }

  private enqueue(args: Parameters<Queryable['query']>): ReturnType<Queryable['query']> {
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
    if (!controlsTransaction(textOf(statement))) return undefined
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

function textOf(statement: string | { text?: string }): string {
  return typeof statement === 'string' ? statement : (statement.text ?? '')
}
