import type { Channel } from '../contracts/channel.js'
import type { Message } from '../transport/message.js'
import type { Guard, GuardContext } from './guard.js'

/** An open database transaction, as far as the outbox needs it. A `pg` client and a PGlite transaction are one. */
export interface Transaction {
  /** Runs one statement whose parameters are `$1`, `$2` and so on. */
  query(text: string, values: unknown[]): PromiseLike<unknown>
}

/** What the core lends to a store. */
export interface StoreContext extends GuardContext {
  /** Whether tables may be created, unless the store's own options say. */
  readonly provision: boolean
  /** Whether there is a connection to the broker. */
  connected(): boolean
  /** Sends a row of the outbox. The caller keeps each key's order. Rejects with a `WaybillError`. */
  forward(channel: Channel, message: Message): Promise<unknown>
  /** Under `waybill/testing`: told of each of the store's own statements. */
  readonly track?: ((work: Promise<unknown>, what: string) => void) | undefined
  /** Tells the user of a row that was set aside. */
  setAside(row: { contract: string; id: string | undefined; error: unknown }): void
  /** Tells `health()` of trouble. `undefined`: it is over. */
  report(component: string, error: unknown): void
}

/** What the store holds for this bus's namespace. A count is exact below 100,000, and an estimate above. */
export interface StoreStats {
  /** The ids that the inbox remembers. */
  readonly inbox: number
  /** Committed messages that have not reached the broker. */
  readonly outboxBacklog: number
  /** Since the transaction of the oldest of them began. 0 if there is none. */
  readonly outboxOldestAgeMs: number
  /** Rows of the outbox that the broker will never accept. */
  readonly setAside: number
}

/** `blocked`: they are outdated, and the store may not migrate them. */
export type TableState = 'current' | 'outdated' | 'blocked'

/** A store for one life of a bus. */
export interface StoreSession<Tx> {
  readonly inbox: Guard<Tx>
  tables(): Promise<TableState>
  /** Makes sure of the tables. */
  migrate(): Promise<void>
  /** As `migrate`, and then starts the work in the background. */
  start(): Promise<void>
  /** Puts a message in the outbox, as part of `tx`. */
  write(tx: Transaction, channel: Channel, message: Message): Promise<void>
  /** Needs no `start`. Rejects in bounded time if the store does not answer. */
  stats(): Promise<StoreStats>
  /** Ends the work in the background, after a last look at the outbox. */
  stop(): Promise<void>
}

/** Made by `postgresStore`. `Tx` is the type of `ctx.tx`. */
export interface Store<Tx extends Transaction = Transaction> {
  readonly kind: 'store'
  /** Only for the compiler. */
  readonly '~tx'?: Tx
  /** @internal */
  open(context: StoreContext): StoreSession<Tx>
}
