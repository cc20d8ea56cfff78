import { deferred, ignore, WaybillError } from '@waybill/core/internal'
import type { Transaction } from '@waybill/core/storage'
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Queryable } from './database.js'

/** The connection of a handler's transaction. */
export interface HandlerConnection extends Queryable {
  /** Only on postgres.js: its pool, and its own API with every statement in `scope`. `made` gets each `sql`. */
  readonly postgresJs?: {
    readonly pool: object
    sqlIn(scope: Scope, made?: (scope: Scope, sql: object) => void): object
  }
}

/** What a scope needs of the handler's transaction. */
export interface Statements extends Queryable {
  readonly connection: HandlerConnection
  /** Resolves when the transaction takes no more statements. */
  readonly closed: Promise<void>
  /** Throws if the transaction takes no more statements. */
  checkOpen(): void
  /** Keeps the transaction from committing. */
  violate(text: string): WaybillError
  /** Makes the `tx` that stands for `scope`. */
  txIn(scope: Scope): Transaction
  /** Writes the rows that have waited for the end of an outermost nested transaction. Never rejects. */
  writeNestedSends(): Promise<void>
}

/** What an ORM's caller has asked of a nested transaction. */
export interface Mode {
  /** As in SQL, in lower case: `repeatable read`. */
  readonly isolation?: string | undefined
  readonly readOnly?: boolean | undefined
  /** Its work is a list of operations that were built on the handle of a transaction around it. */
  readonly isList?: boolean
}

export interface Savepoint {
  release(): Promise<void>
  /** Never rejects: if Postgres cannot roll back to the savepoint, the transaction around it has failed. */
  rollback(): Promise<void>
}

/** From the weakest. Postgres runs the first as the second. */
const ISOLATIONS = ['read uncommitted', 'read committed', 'repeatable read', 'serializable']

/** The nested transaction whose callback is running. It decides the scope of work that names no nested transaction. */
const entered = new AsyncLocalStorage<Scope>()

let savepointCount = 0

/**
 * A handler's transaction, or a nested transaction in it.
 *
 * A rollback to a savepoint undoes all that the connection has done since, whoever asked for it. So a nested transaction
 * takes its parent's turn, and the parent's statements, sends and other nested transactions wait for their own.
 *
 * Work on a nested transaction is part of exactly that one. Work on the handler's transaction is part of the nested
 * transaction whose callback it comes from.
 */
export class Scope {
  /** Before it begins and after it is released, a scope stands for its parent. */
  private state: 'new' | 'open' | 'released' | 'rolled-back'
  private lastTurn: Promise<void> = Promise.resolve()
  /** The turns that are being taken or waited for, and how many of them are for sends. */
  private turns = 0
  private sendTurns = 0
  private hasOpenSavepoint = false
  private isList = false
  private ownTx: Transaction | undefined

  constructor(
    readonly statements: Statements,
    private readonly parent?: Scope,
  ) {
    this.state = parent === undefined ? 'open' : 'new'
  }

  /** For the `tx` of a send. */
  get tx(): Transaction {
    return (this.ownTx ??= this.statements.txIn(this))
  }

  /** Whether a statement in this very scope would have to wait for its turn. */
  get isBusy(): boolean {
    return this.turns > 0
  }

  /** Whether this scope has rolled back, or was released into one that has. */
  get isRolledBack(): boolean {
    return this.effective().state === 'rolled-back'
  }

  /** Whether a nested transaction or a statement has begun in this scope and not ended. */
  get isUnfinished(): boolean {
    return this.turns > this.sendTurns || this.hasOpenSavepoint
  }

  /** If only sends are left to write, a promise of their end. */
  get lastSends(): Promise<void> | undefined {
    return this.turns > 0 && !this.isUnfinished ? this.lastTurn : undefined
  }

  /** Whether this is the caller's innermost scope, and `begin` has not been called. */
  get canBegin(): boolean {
    return this.state === 'new' && entered.getStore() === this
  }

  readonly query: Queryable['query'] = (...args) => {
    const scope = this.innermost()
    if (scope.state === 'open' && scope.turns === 0) return this.statements.query(...args)
    const result = this.inTurn(() => this.statements.query(...args))
    // As for any statement, a failure that the handler never awaits fails the run and not the process.
    result.catch(ignore)
    return result
  }

  /** Runs `work` while no nested transaction is open in the caller's scope. It must use `statements`, and not `query`. */
  async inTurn<T>(work: () => PromiseLike<T>): Promise<T> {
    this.statements.checkOpen()
    const endTurn = await this.current().takeTurn()
    try {
      // The scope may have rolled back meanwhile.
      this.current()
      return await work()
    } finally {
      endTurn()
    }
  }

  /** Takes a turn in this very scope, for a send that resolves before its row is written. `write` must not reject. */
  sendInTurn(write: () => Promise<unknown>): void {
    this.sendTurns++
    void this.takeTurn().then(async (endTurn) => {
      if (!this.isRolledBack) await write()
      this.sendTurns--
      endTurn()
    })
  }

  /** Runs `work` as a nested transaction, which rolls back if `work` rejects. */
  transaction<T>(mode: Mode, work: (nested: Scope) => T | PromiseLike<T>): Promise<T> {
    return this.enterChild(async (nested) => {
      const savepoint = await nested.begin(mode)
      try {
        const result = await work(nested)
        await savepoint.release()
        return result
      } catch (error) {
        await savepoint.rollback()
        throw error
      }
    })
  }

  /** Gives `work` a new scope. If `work` begins it, all that `work` does from then on is part of it. */
  async enterChild<T>(work: (child: Scope) => Promise<T>): Promise<T> {
    const child = new Scope(this.statements, this.current())
    return entered.run(child, work, child)
  }

  /** Makes a scope of `enterChild` a nested transaction. */
  async begin(mode: Mode): Promise<Savepoint> {
    const parent = this.current()
    const endParentTurn = await parent.takeTurn()
    let savepoint: Savepoint
    try {
      if (parent.state === 'rolled-back') throw rolledBack()
      savepoint = await setSavepoint(this.statements, mode)
    } catch (error) {
      endParentTurn()
      throw error
    }
    this.state = 'open'
    this.isList = mode.isList === true
    const end = async (state: 'released' | 'rolled-back', statement: () => Promise<void>): Promise<void> => {
      this.state = state
      const endTurn = await this.takeTurn()
      await statement().finally(endTurn)
      if (parent.parent === undefined) await this.statements.writeNestedSends()
      endParentTurn()
    }
    return {
      release: () =>
        end('released', () => (this.hasOpenSavepoint ? Promise.reject(this.leftOpen()) : savepoint.release())),
      rollback: () => end('rolled-back', () => savepoint.rollback()),
    }
  }

  /**
   * A nested transaction without a callback. Nothing tells its work from other work, so all that the caller's scope does
   * until its end is part of it, and a second one is refused.
   */
  async savepoint(mode: Mode): Promise<Savepoint> {
    const scope = this.current()
    if (scope.hasOpenSavepoint) {
      throw scope.statements.violate(
        'A nested transaction without a callback began while another was open. Give each a callback, and they take turns.',
      )
    }
    scope.hasOpenSavepoint = true
    const close = (): void => void (scope.hasOpenSavepoint = false)
    try {
      const savepoint = await setSavepoint(scope, mode)
      return { release: () => savepoint.release().then(close), rollback: () => savepoint.rollback().then(close) }
    } catch (error) {
      close()
      throw error
    }
  }

  /** The scope that the caller's work on this one is part of. Throws if that has rolled back. */
  current(): Scope {
    const scope = this.innermost()
    if (scope.state === 'rolled-back') throw rolledBack()
    return scope
  }

  /** The error for a scope that ends while `isUnfinished`. */
  leftOpen(): WaybillError {
    return this.statements.violate(
      'A nested transaction or a statement was still running at the end of the transaction around it. Await each one.',
    )
  }

  private async takeTurn(): Promise<() => void> {
    const ahead = this.lastTurn
    const { promise, resolve } = deferred()
    this.lastTurn = promise
    this.turns++
    await ahead
    return () => {
      this.turns--
      resolve()
    }
  }

  private innermost(): Scope {
    const own = this.effective()
    const caller = entered.getStore()?.effective()
    const isExact = this.parent !== undefined && this.state !== 'new'
    return caller?.isWithin(own) && (!isExact || caller.isList) ? caller : own
  }

  private effective(): Scope {
    return this.parent !== undefined && (this.state === 'new' || this.state === 'released')
      ? this.parent.effective()
      : this
  }

  private isWithin(scope: Scope): boolean {
    return this === scope || this.parent?.isWithin(scope) === true
  }
}

/** Postgres fixes a transaction's isolation at its first statement, so a savepoint can have no more than the handler has. */
export async function requireIsolation(on: Queryable, wanted: string): Promise<void> {
  const needed = ISOLATIONS.indexOf(wanted)
  if (needed < 0) throw new WaybillError('INVALID_OPTIONS', `Postgres has no isolation level "${wanted}".`)
  if (wanted.startsWith('read ')) return
  const { rows } = await on.query(
    `select where current_setting('transaction_isolation') in ('${ISOLATIONS.slice(needed).join("', '")}')`,
  )
  if (rows.length > 0) return
  throw new WaybillError(
    'TRANSACTION_FAILED',
    `A nested transaction asked for ${wanted}, but it is a savepoint in the handler's transaction, whose isolation is ` +
      "lower. Set default_transaction_isolation for the pool's connections.",
  )
}

async function setSavepoint(on: Queryable, { isolation, readOnly = false }: Mode): Promise<Savepoint> {
  if (isolation !== undefined) await requireIsolation(on, isolation)
  const savepoint = `savepoint waybill_${++savepointCount}`
  await on.query(savepoint)
  // Postgres gives the transaction its own access mode back at the end of the savepoint.
  if (readOnly) await on.query('set transaction read only')
  const release = (): Promise<void> => on.query(`release ${savepoint}`).then(ignore)
  return { release, rollback: () => on.query(`rollback to ${savepoint}`).then(release).catch(ignore) }
}

function rolledBack(): WaybillError {
  return new WaybillError(
    'TRANSACTION_FAILED',
    'A statement or a send came from a nested transaction that has rolled back. Such a ctx.send() or ctx.publish() ' +
      'also fails its handler, unless it has { tx: asTransaction(trx) }.',
  )
}
