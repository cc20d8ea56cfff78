import type { Subscription } from '../../contracts/channel.js'
import type { Contract } from '../../contracts/contract.js'
import type { Clock } from '../../support/clock.js'
import type { Delivery } from './consumer.js'
import type { Failure, Message } from './message.js'

/** Puts the buses of a transport under a test's control. */
export interface Harness {
  /** Used for every wait and date, in place of the system's. */
  readonly clock: Clock
  /** Told of each handler when its bus starts. */
  register(handler: {
    readonly subscription: Subscription
    readonly delivery: 'at-most-once' | 'at-least-once' | 'effectively-once'
    readonly dedupe?: unknown
    readonly rateLimit?: unknown
    readonly batch?: unknown
    readonly onDeadLetter?: 'continue' | 'park-key'
  }): void
  /** Told of each send, run of a handler and statement of the store, as it begins. `signal` is a run's own. */
  track(work: Promise<unknown>, what: string, signal?: AbortSignal): void
  /** Told when a run is past its inbox or dedupe, and under way. */
  entered(delivery: Delivery): void
  /** Wraps a run's middleware and handler, so that a send or request from `bus` can be traced to its run. */
  running?<T>(
    run: AbortSignal,
    work: () => T,
    on: { readonly subscription: Subscription; readonly delivery: Delivery; readonly attempt: number },
  ): T
  /** Told of each call that sends, as it begins. `causationId` is set for one through a handler's `ctx`. */
  sending?(
    call: { readonly contract: Contract; readonly payload: unknown; readonly causationId: string | undefined },
    receipt: Promise<{ readonly id: string }>,
  ): void
  /** Whether the harness itself caused this lost lease or failed acknowledgement, which then is no cause for a warning. */
  isInjected?(fault: unknown): boolean
  /** Wraps the call of a batch handler, which all these runs wait for. */
  batching?<T>(runs: readonly { readonly delivery: Delivery; readonly signal: AbortSignal }[], call: () => T): T
  /** Told when a delivery has failed by its own fault, before its retry, dead letter or error reply is stored. */
  failed?(delivery: Delivery): void
  /** Told of each request as it begins. `run` is the signal of the handler that asks through its `ctx`. */
  requesting?(reply: Promise<unknown>, run?: AbortSignal): void
  /** Told of a dead letter that parks its key, since that is in the store and not on the broker. */
  parked?(subscription: Subscription, letter: Message & { readonly failure: Failure }): void
  /** Told when such a dead letter has been redriven or purged. */
  unparked?(failure: Failure): void
}
