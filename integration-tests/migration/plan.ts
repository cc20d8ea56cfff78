/** The default `maxClockErrorMs`. */
export const CLOCK_ERROR_MS = 1000

/** Ordered sends pause between these times, counted from the cut. */
const PAUSE = { from: -2 * CLOCK_ERROR_MS, to: CLOCK_ERROR_MS }

/** Of each ordered contract. Every fourth goes through the outbox. */
export const KEYS = 24

/** Until the pause ends, an ordered message takes this long, so that a backlog grows. */
export const SLOW_HANDLER_MS = 400

/** The cut is scheduled when each ordered subscription has this backlog. */
export const BACKLOG = 300

/** The delayed messages are due this long after the cut. */
export const DELAYED_MS = 20_000

/** Other messages are delayed by so long that the old broker can only be emptied by moving them. */
export const DISTANT_MS = 3_600_000

export const LEASE_MS = 3000

/** SQS wants minutes of zeros before it is called empty. The emulator's counts do not lag. */
export const LONGEST_COUNTS_LAG_MS = 2000

/** A send is near the cut if it is under way within this long of it. */
export const NEAR_MS = 3 * CLOCK_ERROR_MS

/**
 * Before, in and after the pause, the worker and the sender with this index are killed. The third of each is spared, so that
 * it lives through the whole cut. A kill that comes after `latestMs` has missed its moment.
 */
export const KILLS = [
  { offsetMs: PAUSE.from - 500, latestMs: PAUSE.from, index: 0 },
  { offsetMs: -500, latestMs: PAUSE.to, index: 1 },
  { offsetMs: PAUSE.to + 500, latestMs: NEAR_MS, index: 0 },
] as const
