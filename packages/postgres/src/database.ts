import { messageOf, WaybillError } from '@waybill/core/internal'

/** Anything that runs a statement whose parameters are `$1`, `$2` and so on. */
export interface Queryable {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[]; command?: string }>
}

/** What Waybill uses of a `pg` pool. */
export interface Pool extends Queryable {
  readonly options: { readonly max?: number | undefined }
  connect(): Promise<PoolClient>
  on(event: 'error', listener: () => void): unknown
}

export interface PoolClient extends Queryable {
  /** The connection as a handler gets it, if that is not the client itself. */
  readonly forHandler?: Queryable
  /** `true` closes the connection instead of returning it to the pool. */
  release(destroy: boolean): void
  on(event: 'error', listener: (error: unknown) => void): unknown
  off(event: 'error', listener: (error: unknown) => void): unknown
}

/** What Waybill uses of PGlite. */
export interface Embedded extends Queryable {
  transaction<T>(work: (tx: Queryable) => Promise<T>): Promise<T>
}

/** A `pg` pool, a PGlite database, or what `asPool` makes of postgres.js. Waybill borrows it, and never closes it. */
export type Database = Pool | Embedded

/** Runs one of Waybill's own statements, in bounded time. Any failure is `STORE_UNAVAILABLE`. */
export type Query = <Row>(text: string, values?: unknown[]) => Promise<Row[]>

export interface OpenTransaction {
  readonly query: Query
  /** The same transaction, for a handler's statements. */
  readonly raw: Queryable
  /** The rows of `opening`. */
  readonly opened: readonly unknown[]
}

export interface TransactionOptions {
  readonly signal: AbortSignal
  /** Whether each statement must see what others have committed, whatever the database's default. */
  readonly readCommitted?: boolean
  /** A first statement, without parameters. It shares the round trip of `begin`. */
  readonly opening: string
}

/** One interface for a `pg` pool and for PGlite. */
export interface Driver {
  /** How many transactions handlers may hold at once. */
  readonly capacity: number
  /** Whether Waybill's own statements have a connection while handlers hold all of theirs. */
  readonly hasSpare: boolean
  /** Whether the database outlives this process, and so must put a time limit on its transactions. */
  readonly remote: boolean
  /** Runs one statement by itself, at read committed. */
  readonly query: Query
  /**
   * Resolves only if the transaction has committed. It rolls back when `work` rejects, and at once when `signal`
   * aborts. If the connection has failed, the rejection is `STORE_UNAVAILABLE` whatever `work` threw.
   */
  transaction<T>(options: TransactionOptions, work: (tx: OpenTransaction) => Promise<T>): Promise<T>
}

class StoreUnavailable extends WaybillError {
  constructor(cause: unknown) {
    super('STORE_UNAVAILABLE', `Cannot use Postgres: ${messageOf(cause)}`, { cause })
  }
}

export function unavailable(cause: unknown): WaybillError {
  return new StoreUnavailable(cause)
}

/** The code of an error that Postgres itself has sent. */
export function sqlStateOf(error: unknown): string | undefined {
  return error instanceof Error && 'severity' in error && 'code' in error ? String(error.code) : undefined
}

/** Postgres answers `commit` in a failed transaction with a rollback, and no error. */
export class RolledBack extends Error {}

/** Postgres ended the session because its transaction outlasted one of the database's time limits. */
export class TimedOut extends StoreUnavailable {}
