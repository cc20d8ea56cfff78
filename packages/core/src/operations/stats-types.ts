import type { ParkedStats } from '../storage/parking.js'
import type { StoreStats } from '../storage/store.js'
import type { BrokerStats } from '../transport/spi/stats.js'

/**
 * One subscription of this bus, as the broker sees it across all processes. What it cannot tell is absent. The
 * figures of parked keys are there with `park-key`, and `deadLetters` then counts those in the store too.
 */
export interface SubscriptionStats extends BrokerStats, Partial<ParkedStats> {
  readonly contract: string
  /** Absent for a command and for a broadcast. */
  readonly group?: string
  /** On a bus with several brokers: the name and address of this one, or of both that a migration's figures are the sum of. */
  readonly brokers?: readonly string[]
  /** The contract's. A backlog that grows older than this may lose its oldest messages. */
  readonly retentionMs: number
  /** The fullest partition's backlog over the mean: 1 is even, and the number of partitions is all in one. */
  readonly skew?: number
  /** The unsettled messages in this process, running or waiting for their turn. Absent if it does not consume. */
  readonly held?: number
  /** On a channel: the types that this process has met and does not know. */
  readonly unknownTypes?: readonly string[]
  /** With a batch handler: how often this process has called it, and with how many messages in all. */
  readonly batches?: number
  readonly batched?: number
}

/** Why some figures are absent that could otherwise be had. */
export interface StatsProblem {
  /** What could not be read, for people. */
  readonly component: string
  readonly message: string
}

/** What `stats()` returns. */
export interface Stats {
  /** In the order in which they were registered. */
  readonly subscriptions: readonly SubscriptionStats[]
  /** Absent without a store, or if it could not be read. */
  readonly store?: StoreStats
  /** This process's requests that wait for a reply. Absent until it has listened for one. */
  readonly waitingRequests?: number
  readonly problems: readonly StatsProblem[]
}
