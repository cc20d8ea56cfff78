import type { Channel } from '../contracts/channel.js'
import type { Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'
import type { Inbox, StorageContext } from './idempotency.js'
import type { BrokerMarkers, OutboxAdmin, OutboxSend } from './outbox.js'
import type { ParkedKeys } from './parking.js'

/** An open database transaction, as far as the outbox needs it. A `pg` client and a PGlite transaction are one. */
export interface Transaction {
  /** Runs one statement whose parameters are `$1`, `$2` and so on. */
  query(text: string, values: unknown[]): PromiseLike<unknown>
  /**
   * Set on a nested transaction in a handler's transaction, which is `root`.
   * @internal
   */
  readonly '~nested'?: { readonly root: Transaction; isRolledBack(): boolean }
}

/** The handler's transaction that `tx` is nested in, or else `tx` itself. */
export function rootOf(tx: Transaction): Transaction {
  return tx['~nested']?.root ?? tx
}

/** A broker that the outbox keeps rows for. */
export interface OutboxBroker {
  readonly transport: Pick<Transport, 'name' | 'address'>
  /** Absent without a connection, and a new object for each connection. */
  markers(): BrokerMarkers | undefined
  /**
   * Sends a row that was written for this broker. The caller keeps each key's order. Rejects with a `WaybillError`.
   * `migrates` is what the row's `beginSend` was given: such a row follows its contract to the new broker.
   */
  forward(channel: Channel, message: Message, migrates?: boolean): Promise<unknown>
  /**
   * Set once this bus has cut the channel with this name over from or to this broker. The channel's rows for both
   * brokers are then one sequence, which the relay of `to` sends whether or not `from` is connected. Both are
   * transports of the context's brokers.
   */
  cutOver(
    channel: string,
  ): { readonly from: OutboxBroker['transport']; readonly to: OutboxBroker['transport'] } | undefined
}

/** What the core gives to a store. */
export interface StoreContext extends StorageContext {
  /** Whether the store may create a broker's marker, and its tables unless its own options decide that. */
  readonly provision: boolean
  readonly service: string
  /** One for each transport of the bus. */
  readonly brokers: readonly OutboxBroker[]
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
  /** Rows of the outbox that cannot be sent for a fault of their own. They are not part of the backlog. */
  readonly setAside: number
  /** Rows of the backlog that wait behind a row of their key which is set aside. */
  readonly blocked: number
  /** Rows of the backlog for whose broker no relay runs. */
  readonly stranded: number
}

/** `blocked`: they are outdated, and the store may not migrate them. */
export type TableState = 'current' | 'outdated' | 'blocked'

/** A store, from one `start()` of a bus to its stop. */
export interface StoreSession<Tx> {
  readonly inbox: Inbox<Tx>
  /** Does no I/O by itself. */
  parkedKeys(subscription: string): ParkedKeys
  tables(): Promise<TableState>
  /** `transport` is one of the context's brokers, and gets the rows that are handed over. */
  outbox(transport: OutboxBroker['transport']): OutboxAdmin
  /** As `prepare`, and also finds or creates the marker of each broker that is connected. */
  migrate(): Promise<void>
  /** Checks the tables, and migrates them if it may. It needs no broker. */
  prepare(): Promise<void>
  /** Makes the inbox keep this subscription's ids for at least so long, including those that it already holds. */
  keepIds(subscription: string, ms: number): Promise<void>
  /** Starts the inbox's clean-up and the outbox's monitor. Called after all `keepIds`. Sends with `tx` wait for it. */
  start(): Promise<void>
  startRelay(): void
  /**
   * Called at once by each send with `tx`, before the caller can end the transaction. `migrates` says that the contract
   * is on `migrating`, and is kept with the row.
   */
  beginSend(tx: Transaction, transport: OutboxBroker['transport'], migrates?: boolean): OutboxSend
  /** Needs no `start`. Rejects in bounded time if the store does not answer. */
  stats(): Promise<StoreStats>
  /**
   * Ends the background work, after the relay has sent one last batch for each channel. A second call sends one more, if
   * the database is still open. Sends with `tx` work between the two.
   */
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
