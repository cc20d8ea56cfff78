import { deferred, ignore, WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import { sqlStateOf, type Queryable } from './database.js'
import { Scope, type HandlerConnection } from './scope.js'
import { controlsSavepoint, controlsTransaction } from './statements.js'

const IN_FAILED_TRANSACTION = '25P02'

/** The write of one send. `end` is called once, after any `insert` has settled. */
interface HandlerSend {
  /** `text` is an `insert … select` that a `where` may follow. */
  readonly insert: (text: string, values: unknown[]) => Promise<unknown>
  readonly end: () => void
}

interface Place {
  readonly handlerTx: HandlerTransaction
  readonly scope: Scope
}

const places = new WeakMap<Transaction, Place>()

/** What is behind `tx`, if it is a handler's `ctx.tx` or a nested transaction in it. */
export function placeOf(tx: Transaction): Place | undefined {
  return places.get(tx)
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
  readonly tx = { query: (...args: Parameters<Queryable['query']>) => this.queryIn(this.scope, args) }
  readonly scope: Scope
  private readonly pending = new Set<Promise<unknown>>()
  /** Each resolves when its send has settled. */
  private readonly sends = new Set<Promise<void>>()
  /** Resolves when the handler's statements that wait for a send have been queued. */
  private held: Promise<void> | undefined
  /** The writes of the sends that resolve first, in call order. The first `written` of them have begun. */
  private readonly writes: (() => Promise<unknown>)[] = []
  private written = 0
  /** The length of `writes` up to the last that is from a nested transaction. */
  private nestedWrites = 0
  private last: Promise<unknown> = Promise.resolve()
  private closed = false
  private readonly closing = deferred()

  constructor(
    private readonly connection: HandlerConnection,
    private readonly interrupted: AbortSignal,
  ) {
    this.scope = new Scope({
      connection,
      closed: this.closing.promise,
      query: (...args) => this.query(args),
      checkOpen: () => {
        if (this.hasEnded) throw this.tooLate()
      },
      violate: (text) => this.violate(text),
      txIn: (scope) => (scope === this.scope ? this.tx : this.nestedTx(scope)),
      writeNestedSends: () => this.writeUpTo(this.nestedWrites),
    })
    places.set(this.tx, { handlerTx: this, scope: this.scope })
  }

  /** Refuses further statements. If some are under way, it returns a promise of their end. */
  close(): Promise<unknown> | undefined {
    this.closed = true
    this.closing.resolve()
    if (this.scope.isUnfinished) this.scope.leftOpen()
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
  beginSend(on: Scope): HandlerSend {
    const scope = on.current()
    if (scope.isBusy || this.written < this.writes.length) return this.sendLater(scope)
    const { promise, resolve } = deferred()
    const ahead = this.held
    this.sends.add(promise)
    const fail = (cause: unknown): void => {
      // The rollback that has to follow undoes this send, as it would one that had come before the failed statement.
      if (scope === this.scope || sqlStateOf(cause) !== IN_FAILED_TRANSACTION) throw cause
    }
    return {
      insert: (...args) => (ahead?.then(() => this.enqueue(args)) ?? this.enqueue(args)).catch(fail),
      end: () => {
        this.sends.delete(promise)
        resolve()
      },
    }
  }

  /**
   * The row is written when no nested transaction is open, whose rollback would otherwise take it along, and after the
   * rows of earlier sends. The send does not wait for that, since the nested transaction may itself wait for the send.
   */
  private sendLater(scope: Scope): HandlerSend {
    const { promise, resolve } = deferred<Parameters<HandlerSend['insert']> | undefined>()
    const fail = (cause: unknown): void => {
      // An earlier statement has failed, and whatever rollback follows would have undone the row.
      if (sqlStateOf(cause) !== IN_FAILED_TRANSACTION) this.violate('A send could not write to the outbox.', cause)
    }
    // A nested transaction's send leaves a setting in the row's place, which any rollback undoes, also one in plain SQL.
    const setting = `waybill.nested_send_${this.writes.length}`
    const condition = scope === this.scope ? '' : ` where current_setting('${setting}', true) = 'kept'`
    const count = this.writes.push(() =>
      promise.then((row) => row && this.query([row[0] + condition, row[1]])).catch(fail),
    )
    if (scope === this.scope) {
      scope.sendInTurn(() => this.writeUpTo(count))
    } else {
      this.nestedWrites = count
      scope.sendInTurn(() => this.query([`set local ${setting} = 'kept'`]).catch(fail))
    }
    return {
      insert(...args) {
        resolve(args)
        return Promise.resolve()
      },
      end: () => resolve(undefined),
    }
  }

  /** The caller holds the turn of the handler's own scope. */
  private async writeUpTo(count: number): Promise<void> {
    while (this.written < count) await this.writes[this.written++]?.()
  }

  private nestedTx(scope: Scope): Transaction {
    const tx: Transaction = {
      query: (...args) => this.queryIn(scope, args),
      '~nested': { root: this.tx, isRolledBack: () => scope.isRolledBack },
    }
    places.set(tx, { handlerTx: this, scope })
    return tx
  }

  private queryIn(scope: Scope, args: Parameters<Queryable['query']>): ReturnType<Queryable['query']> {
    if (returnsPromise(args)) return scope.query(...args)
    if (!scope.current().isBusy) return this.query(args)
    throw this.violate('A cursor or a query with a callback cannot wait for the nested transaction that is open.')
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

  private violate(text: string, cause?: unknown): WaybillError {
    return (this.violation ??= new WaybillError('TRANSACTION_FAILED', text, cause === undefined ? {} : { cause }))
  }

  private get hasEnded(): boolean {
    return this.closed || this.interrupted.aborted
  }

  private tooLate(): WaybillError {
    const cause: unknown = this.interrupted.reason
    return new WaybillError('HANDLER_ENDED', 'ctx.tx was used after its handler ended or was interrupted.', { cause })
  }

  private refusal(statement: string | { text?: string }): WaybillError | undefined {
    if (this.hasEnded) return this.tooLate()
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
