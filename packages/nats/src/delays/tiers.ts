import { delayTierFor } from 'waybill/transport'

/**
 * Delayed messages of about the same delay, which have a durable to themselves. The server keeps each as a delayed nak,
 * and walks through all of a durable's naks whenever one is added or ends. So many long delays must not share a durable
 * with short ones, and the delays of one tier begin and end in steps.
 */
export interface DelayTier {
  readonly name: string
  /** The shortest delay of this tier. */
  readonly fromMs: number
  /** No more than a fortieth of `fromMs`, except for waits under 10 seconds. */
  readonly stepMs: number
}

/** For messages without a delay, such as redriven ones. A tier of their own lets stats count them as backlog. */
export const DUE: DelayTier = { name: 'due', fromMs: -Infinity, stepMs: 25 }

export const TIMED_TIERS: readonly DelayTier[] = [
  { name: 'short', fromMs: 1, stepMs: 25 },
  { name: 'medium', fromMs: 10_000, stepMs: 250 },
  { name: 'long', fromMs: 300_000, stepMs: 1000 },
]

export const DELAY_TIERS: readonly DelayTier[] = [DUE, ...TIMED_TIERS]

const TIERS_MS = DELAY_TIERS.map(({ fromMs }) => fromMs)

export function tierFor(delayMs: number): DelayTier {
  return DELAY_TIERS[delayTierFor(TIERS_MS, delayMs)] ?? DUE
}

/** The first step of the tier that is not before `time`. Steps follow the wall clock, so all workers share them. */
export function stepAt({ stepMs }: DelayTier, time: number): number {
  return Math.ceil(time / stepMs) * stepMs
}
