// Queues are declared with these numbers and the broker refuses a declaration that differs, so none can change.

export const DEFAULT_PARTITIONS = 8

/** How long the broker lets a delivery go unacknowledged. Time in the prefetch buffer counts, and nothing extends it. */
export const CONSUMER_TIMEOUT_MS = 86_400_000

/** The backstop. Every stop and crash of a worker counts against all that it had prefetched, so it is high. */
export const DELIVERY_LIMIT = 1000

/** Each scan counts as a delivery. With -1, which means no limit, returned letters would lose their order. */
export const DEAD_LETTER_DELIVERY_LIMIT = 2 ** 31 - 1

/** A message expires only at the head of its queue, so each length of wait has a queue to itself. */
export const WAIT_TIERS_MS = [500, 4000, 32_000, 256_000] as const

/** The longest tier that does not overshoot, if there is one. The core defers the rest of the wait again. */
export function waitTierFor(delayMs: number): number | undefined {
  return WAIT_TIERS_MS.findLast((tierMs) => tierMs <= delayMs)
}

/**
 * The prefetch of each partition, which must be the same in all workers. A quorum queue puts a returned message behind
 * those returned before. A worker that took only 1 and 2 of the returned 1, 2 and 3 would leave 3, 1, 2 when it closes.
 */
export function partitionPrefetch(partitions: number): number {
  return Math.max(4, Math.floor(256 / partitions))
}
