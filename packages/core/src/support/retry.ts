import { backOff, backoffMs, RECOVERY, type Backoff } from './backoff.js'
import { sleep, type Clock } from './clock.js'

/** A step that ran this long before it failed was working, so its backoff starts again from the shortest wait. */
const HEALTHY_RUN_MS = 5000

/** When and for how long {@link retry} tries again. */
export interface RetryPolicy {
  readonly clock: Clock
  /** No further try starts once it has aborted. */
  readonly signal: AbortSignal
  /** Whether an error is worth another try. Default: every error is. */
  readonly when?: (error: unknown) => boolean
  /**
   * The wait after a failure: one that doubles, with jitter, or a function that returns milliseconds.
   * Default: from 50 to 2,000 ms.
   */
  readonly backoff?: Backoff | ((failures: number, elapsedMs: number) => number)
  /** The most tries, the first included. Default: no limit. */
  readonly attempts?: number
  /** A failure that comes this long after the first try began is final. It cuts no try short. Default: no limit. */
  readonly timeoutMs?: number | ((error: unknown) => number)
  /** Gets each failure that is not final, and `undefined` at the success after one. */
  readonly report?: (error: unknown) => void
}

/** Calls `work` until it resolves. Rejects with the last error when the policy allows no further try. */
export async function retry<T>(work: () => Promise<T>, policy: RetryPolicy): Promise<T> {
  const { clock, signal, when, backoff = RECOVERY, attempts = Infinity, timeoutMs = Infinity, report } = policy
  const isAborted = (): boolean => signal.aborted
  const startedAt = clock.monotonic()
  for (let tries = 1; ; tries++) {
    try {
      const result = await work()
      if (tries > 1) report?.(undefined)
      return result
    } catch (error) {
      const elapsedMs = clock.monotonic() - startedAt
      const limitMs = typeof timeoutMs === 'function' ? timeoutMs(error) : timeoutMs
      if (isAborted() || when?.(error) === false || tries >= attempts || elapsedMs >= limitMs) throw error
      report?.(error)
      const waitMs = typeof backoff === 'function' ? backoff(tries, elapsedMs) : backoffMs(backoff, tries, clock.jitter)
      await sleep(clock, waitMs, signal)
      if (isAborted()) throw error
    }
  }
}

/**
 * Supervises a background task: calls `step` again and again until `signal` aborts, and backs off while it fails.
 * `report` gets each failure, and `undefined` at the first success after one. Never rejects.
 */
export async function repeat(
  step: () => Promise<void>,
  { clock, signal, report }: { clock: Clock; signal: AbortSignal; report: (error: unknown) => void },
): Promise<void> {
  const isAborted = (): boolean => signal.aborted
  let failures = 0
  while (!isAborted()) {
    const startedAt = clock.monotonic()
    try {
      await step()
      if (failures > 0) report(undefined)
      failures = 0
    } catch (error) {
      if (!isAborted()) report(error)
      failures = clock.monotonic() - startedAt > HEALTHY_RUN_MS ? 1 : failures + 1
      await backOff(clock, failures, signal)
    }
  }
}
