import type { Job } from '../deliveries/job.js'

/**
 * Far more than a subscription prefetches, so a full cache holds mostly messages that other processes have since taken.
 */
const MAX_ENTRIES = 10_000

/**
 * Keeps the attempt count and the backoff of an ordered message that is released or loses its lease. Such a message
 * retries in place, so the broker knows neither. Without this cache, a message that meets a pause or a lost lease
 * between its failures would never run out of attempts.
 */
export class RetryStateCache {
  private readonly states = new Map<string, Pick<Job, 'attempt' | 'notBefore'>>()

  save(job: Job): void {
    if (job.attempt === 1) return
    if (this.states.size === MAX_ENTRIES) this.states.clear()
    this.states.set(cacheKeyOf(job), { attempt: job.attempt, notBefore: job.notBefore })
  }

  /** Tells whether the cache had a state for the job. */
  restore(job: Job): boolean {
    const state = this.states.size === 0 ? undefined : this.states.get(cacheKeyOf(job))
    if (state === undefined) return false
    this.states.delete(cacheKeyOf(job))
    // A first delivery that matches only by message id is a redrive, which gets fresh attempts.
    if (job.delivery.brokerId === undefined && job.delivery.redeliveries === 0) return false
    Object.assign(job, state)
    return true
  }
}

function cacheKeyOf({ delivery, identity }: Job): string {
  return delivery.brokerId ?? identity
}
