import type { Payment } from '../trial/payment.js'
import type { Trial } from '../trial/trial.js'

/** Resolves when the broker has stored the payment. */
export type Send = (payment: Payment) => Promise<unknown>

/** The message is acknowledged after the handler has finished. `id` is the message's, where the contestant has metadata. */
export type Handle = (payment: Payment, id?: string) => Promise<void> | void

export interface Style {
  /** For a bare client: leave out validation and metadata. */
  readonly raw?: boolean
  /** Keep each account's payments in order. */
  readonly ordered?: boolean
  /** Tune for latency at a low rate, and not for throughput. */
  readonly trickle?: boolean
}

/** Creates a durable channel, consumes it at least once, and gives its sender. It defers its own clean-up. */
export type Contestant = (trial: Trial, handle: Handle, style: Style) => Promise<Send>

/** How many unacknowledged messages a bare client or a peer may hold. */
export const PREFETCH = 2048
