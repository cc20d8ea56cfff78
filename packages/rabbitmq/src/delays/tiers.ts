/**
 * A queue is read only at its head, so waits of each length have a queue to themselves. A copy stays in one for at most
 * this long, which is then also the longest that it can keep back those behind it. The names of queues hold these
 * numbers, so none can change.
 */
export const DELAY_TIERS_MS = [500, 4000, 32_000, 256_000, 2_048_000, 16_384_000] as const

/** One part of a wait. */
export interface Hop {
  readonly tierMs: number
  readonly stayMs: number
}

/** The longest tier that does not overshoot. A wait shorter than all goes to the first, and leaves it early. */
export function nextHop(delayMs: number): Hop {
  const tierMs = DELAY_TIERS_MS.findLast((each) => each <= delayMs) ?? DELAY_TIERS_MS[0]
  return { tierMs, stayMs: Math.min(tierMs, delayMs) }
}
