import { delayTierFor } from 'waybill/transport'

export const SHORTEST_WAIT_MS = 100
export const LONGEST_WAIT_MS = 10_800_000

/**
 * The delay tiers: how long a record stays in each partition of a wait topic. All records of a partition wait equally
 * long, so its first is always the next one due. Users' messages lie in these partitions, so the list can never change.
 */
export const TIERS_MS = [0, SHORTEST_WAIT_MS, 500, 2000, 10_000, 60_000, 300_000, 1_800_000, LONGEST_WAIT_MS] as const

/** The longest tier that does not overshoot. The core defers the message again for the rest. */
export function tierFor(delayMs: number): number {
  return delayTierFor(TIERS_MS, delayMs)
}
