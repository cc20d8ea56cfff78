import { sleep, type Clock } from './clock.js'

/** A wait that doubles with each failure. */
export interface Backoff {
  /** The wait after the first failure. */
  readonly delayMs: number
  /** The longest wait. */
  readonly maxDelayMs: number
}

const JITTER = 1.5

/** For a broker or store that is down. The cap means that its recovery is noticed within two seconds. */
export const RECOVERY: Backoff = { delayMs: 50, maxDelayMs: 2000 }

/**
 * The wait after the nth failure: `delayMs`, doubled each time, plus up to half as much again. It never leaves
 * `delayMs`..`maxDelayMs`, and keeps its jitter at the cap so that workers do not fall into step there.
 */
export function backoffMs({ delayMs, maxDelayMs }: Backoff, failures: number, random: number = Math.random()): number {
  const longest = Math.min(maxDelayMs, delayMs * 2 ** Math.min(failures - 1, 40) * JITTER)
  const shortest = Math.max(delayMs, longest / JITTER)
  return Math.round(shortest + (longest - shortest) * random)
}

/** Waits before the next try at a broker or store that has failed so many times in a row. */
export function backOff(clock: Clock, failures: number, signal: AbortSignal): Promise<void> {
  return sleep(clock, backoffMs(RECOVERY, failures, clock.jitter), signal)
}
