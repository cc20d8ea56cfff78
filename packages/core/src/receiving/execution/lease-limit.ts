import type { Clock } from '../../support/clock.js'
import type { Job } from '../deliveries/job.js'
import type { Outcome } from './outcome.js'

/**
 * A job that spent more of its lease than this waiting for other jobs or for a store is not blamed for running out of
 * it.
 */
const FAIR_WAIT_SHARE = 0.1

/**
 * The time at the end of the longest lease that is reserved for a handler to settle, and for storing its retry or dead
 * letter.
 */
export function leaseReserveMs(maxLeaseMs: number): number {
  return Math.min(300_000, maxLeaseMs / 10)
}

/**
 * Ends a job whose own runs and retries in place fill the broker's longest lease. Otherwise the job would lose the
 * lease and start again, for ever. A job that mostly waited for other jobs may lose its lease, since those have made
 * progress.
 */
export class LeaseLimit {
  private readonly endsAt: number
  private ownMs = 0
  private reached = false

  constructor(
    private readonly job: Job,
    private readonly maxLeaseMs: number,
    private readonly clock: Clock,
  ) {
    this.endsAt = job.arrivedAt + maxLeaseMs - leaseReserveMs(maxLeaseMs)
  }

  /** Calls `cutShort` if `run`, which takes up to `longestMs`, is still under way when the time is up. */
  async watch(
    run: () => Promise<Outcome | undefined>,
    longestMs: number,
    cutShort: () => void,
  ): Promise<Outcome | undefined> {
    const startedAt = this.clock.monotonic()
    const timeIsUp = (): void => {
      this.reached = true
      cutShort()
    }
    const cancel = this.overruns(startedAt, longestMs)
      ? this.clock.after(this.endsAt - startedAt, timeIsUp, 'limit')
      : undefined
    const outcome = await run()
    cancel?.()
    if (outcome?.kind === 'postponed') this.reached = false
    else this.ownMs += this.clock.monotonic() - startedAt
    return outcome
  }

  /** Counts the wait for a retry in place. False if no time would be left after it. */
  admitsRetry(delayMs: number): boolean {
    if (this.reached || this.overruns(this.clock.monotonic(), delayMs)) return false
    this.ownMs += delayMs
    return true
  }

  private overruns(now: number, ms: number): boolean {
    return now + ms >= this.endsAt && now - this.job.arrivedAt - this.ownMs <= this.maxLeaseMs * FAIR_WAIT_SHARE
  }
}
