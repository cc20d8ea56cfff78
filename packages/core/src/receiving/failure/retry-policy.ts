import { backoffMs, type Backoff } from '../../support/backoff.js'
import { hasCode } from '../../support/errors.js'

export interface RetrySettings extends Backoff {
  readonly attempts: number
}

/** The longest that all waits between a message's attempts can add up to. */
export function totalWaitMs(retry: RetrySettings): number {
  let total = 0
  for (let failures = 1; failures < retry.attempts; failures++) total += backoffMs(retry, failures, 1)
  return total
}

/** The wait that a `RetryAfterError` names. It often comes from a remote server, so it is clamped to `longestMs`. */
export function namedDelayMs(error: unknown, longestMs: number): number | undefined {
  const named = hasCode(error, 'RETRY_AFTER') && 'delayMs' in error ? error.delayMs : undefined
  if (typeof named !== 'number' || Number.isNaN(named)) return undefined
  return Math.min(Math.max(0, Math.ceil(named)), Math.floor(longestMs))
}
