/** What AWS documents and enforces. Emulators enforce little of it. */

export const MAX_QUEUE_MESSAGE_BYTES = 1024 * 1024
/** A topic's default, which also bounds a whole batch. A higher limit would cap the topic at 100 subscriptions. */
export const MAX_TOPIC_MESSAGE_BYTES = 256 * 1024
/** For every batch request, and for one receive. */
export const MAX_BATCH_ENTRIES = 10
/** For a group id or a deduplication id. */
export const MAX_TOKEN_LENGTH = 128
export const MAX_DELAY_SECONDS = 900
/** The shortest wait that makes a receive ask all of SQS's servers. */
export const SHORTEST_LONG_POLL_MS = 1000
export const MAX_POLL_WAIT_MS = 20_000
export const MAX_RETENTION_SECONDS = 14 * 24 * 3600
export const MAX_RECEIVE_COUNT = 1000
/** SQS hides about 120,000 messages of a queue at most, and then hands out no more. */
export const NEAR_HIDDEN_LIMIT = 100_000
export const DEDUP_WINDOW_MS = 5 * 60_000
/** AWS says that the counts need at least a minute to settle, and calls a queue empty after some minutes of zeros. */
export const COUNTS_LAG_MS = 120_000
/** SQS refuses to hide a message past 12 hours from its receive. The spare minute covers the request's own travel. */
export const MAX_VISIBILITY_MS = 12 * 3_600_000 - 60_000

/** The visibility timeout to ask for on a message that has been held this long. Zero: it can be held no longer. */
export function visibilitySeconds(wantedMs: number, heldMs: number): number {
  return Math.max(0, Math.min(Math.ceil(wantedMs / 1000), Math.floor((MAX_VISIBILITY_MS - heldMs) / 1000)))
}

/** Cuts items into batch requests, in order. One that is too large by itself goes alone. */
export function inBatches<T>(items: Iterable<T>, maxBytes = Infinity, sizeOf: (item: T) => number = () => 0): T[][] {
  const batches: T[][] = []
  let bytes = 0
  for (const item of items) {
    const last = batches.at(-1)
    const size = sizeOf(item)
    const fits = last !== undefined && last.length < MAX_BATCH_ENTRIES && bytes + size <= maxBytes
    if (fits) last.push(item)
    else batches.push([item])
    bytes = fits ? bytes + size : size
  }
  return batches
}
