import { delayTierFor } from 'waybill/transport'

/**
 * A queue is read only at its head, so each length of wait has its own queue, in which no message is held up by one
 * that is due later. The queues' names hold these numbers, so none can change.
 */
export const DELAY_TIERS_MS = [500, 4000, 32_000, 256_000, 2_048_000, 16_384_000] as const

/** The next delay queue of a message, and its wait there. A delay shorter than all tiers leaves the first one early. */
export function nextHop(delayMs: number): { tierMs: number; waitMs: number } {
  const tierMs = DELAY_TIERS_MS[delayTierFor(DELAY_TIERS_MS, delayMs)] as number
  return { tierMs, waitMs: Math.min(tierMs, delayMs) }
}
