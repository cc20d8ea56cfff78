/**
 * Marks the waits that are not a message's delay or backoff, so that a test's clock does not skip ahead to them.
 * - `routine`: between two rounds of something that goes on for ever, such as a ping.
 * - `limit`: a time limit on a send or a run.
 * - `batch`: the wait of a batch for more messages.
 * - `stop`: the deadline of `stop()`.
 */
export type WaitKind = 'routine' | 'limit' | 'batch' | 'stop'

/** The source of time for everything that waits. */
export interface Clock {
  /** Milliseconds since the epoch. It can jump, so it dates things and never measures a wait. */
  now(): number
  /** Milliseconds on a scale that only moves forward. */
  monotonic(): number
  /** Calls `callback` after `ms`. Returns a function that cancels it. */
  after(ms: number, callback: () => void, kind?: WaitKind): () => void
  /** @internal From 0 to 1: where in its range each backoff ends. Default: at random. */
  readonly jitter?: number
}

const LONGEST_TIMER_MS = 2 ** 31 - 1

/** The real time, for probes and tests. A connection uses the clock of its context. */
export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(Math.max(0, ms), LONGEST_TIMER_MS))
    return () => clearTimeout(timer)
  },
}

/** Resolves after `ms`, or as soon as `signal` aborts. Never rejects. */
export function sleep(clock: Clock, ms: number, signal: AbortSignal, kind?: WaitKind): Promise<void> {
  if (signal.aborted) return Promise.resolve()
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel()
      signal.removeEventListener('abort', wake)
      resolve()
    }
    const cancel = clock.after(ms, wake, kind)
    signal.addEventListener('abort', wake)
  })
}
