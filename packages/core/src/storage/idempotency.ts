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

/** Made by `redisDedupe`. */
export interface Dedupe {
  readonly kind: 'dedupe'
  /** @internal */
  open(context: StorageContext): IdempotencyStore<undefined>
}
