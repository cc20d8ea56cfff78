import type { Clock } from '../support/clock.js'
import type { Logger } from '../support/logger.js'
import type { IdScope } from '../transport/spi/message.js'

/** What the core gives to a store or a dedupe, from one `start()` to the stop. */
export interface StorageContext {
  readonly namespace: string | undefined
  readonly clock: Clock
  readonly logger: Logger
  /** Aborts when the bus has stopped. Every timer must then end, and every borrowed connection be returned, at once. */
  readonly signal: AbortSignal
}

/** A request to handle one message, unless that has been done. */
export interface Claim {
  /** The subscription's resource name. */
  readonly subscription: string
  readonly id: string
  readonly source: string
  /** Two claims of one id are for the same message if their sources agree, or if both have the scope `contract`. */
  readonly idScope: IdScope
  /** How long the work may take at the most. */
  readonly limitMs: number
  /** Aborts when the work should not begin any more. Work that has begun goes on. */
  readonly cancelSignal: AbortSignal
  /** Aborts when the work is interrupted. From then on neither its id nor its writes may be committed. */
  readonly interrupted: AbortSignal
}

/** Remembers which messages were handled: an inbox or a dedupe. */
export interface IdempotencyStore<Scope = unknown> {
  /** For people: `Postgres`. */
  readonly name: string
  /**
   * Runs `work` and records the id, unless the id is recorded (`duplicate`) or another run has claimed it (`busy`).
   * Rejects with `STORE_UNAVAILABLE` if the fault is the store's, which costs the message no attempt.
   */
  once(claim: Claim, work: (scope: Scope) => Promise<void>): Promise<'done' | 'duplicate' | 'busy'>
  /**
   * Called before a dead letter of this id is stored. If another copy is handled, the inbox must still know the id when
   * the dead letter is redriven, however late. Absent if ids are kept only for a time that the user has chosen.
   */
  keepForRedrive?(subscription: string, id: string): Promise<void>
  /** Rejects in bounded time if the store does not answer. */
  ping(): Promise<void>
}

/** Which message a claim is for. */
export type ClaimedId = Pick<Claim, 'id' | 'source' | 'idScope'>

/** An idempotency store whose record of an id commits with the handler's own writes. */
export interface Inbox<Tx> extends IdempotencyStore<Tx> {
  /**
   * As `once`, for many messages in one transaction. `isNew` tells for each whether its id was neither recorded nor
   * earlier in the list. `busy`: another run has claimed one of them, and `work` was not called.
   */
  onceEach(
    claim: Omit<Claim, keyof ClaimedId>,
    ids: readonly ClaimedId[],
    work: (tx: Tx, isNew: readonly boolean[]) => Promise<void>,
  ): Promise<'done' | 'busy'>
  /**
   * Keeps a reply for as long as the id of its request, which `tx` has claimed with the scope `contract`. It also records
   * `callId` as `once` would. False if that was recorded already, and `tx` must then roll back.
   */
  keepReply(tx: Tx, request: { subscription: string; id: string; callId: string }, reply: Uint8Array): Promise<boolean>
  replyTo(subscription: string, id: string): Promise<Uint8Array | undefined>
}

/** Made by `redisDedupe`. */
export interface Dedupe {
  readonly kind: 'dedupe'
  /** @internal */
  open(context: StorageContext): IdempotencyStore<undefined>
}
