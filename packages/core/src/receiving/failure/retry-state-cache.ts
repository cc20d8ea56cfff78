import type { Job } from '../deliveries/job.js'

/** Far more than a subscription holds. Those beyond it are of messages that other processes have long taken. */
const MAX_ENTRIES = 10_000

/**
 * An ordered message retries in place, so the broker knows neither its count nor its wait. This keeps both for one that
 * is given back or loses its lease. Otherwise one that meets a pause or a loss between its failures would never run
 * out of attempts.
 */
export class RetryStateCache {
  private readonly states = new Map<string, Pick<Job, 'attempt' | 'notBefore'>>()

  save(job: Job): void {
    if (job.attempt === 1) return
    if (this.states.size === MAX_ENTRIES) this.states.clear()
    this.states.set(cacheKeyOf(job), { attempt: job.attempt, notBefore: job.notBefore })
  }

  /** Tells whether the job had a mark. */
  restore(job: Job): boolean {
    const state = this.states.size === 0 ? undefined : this.states.get(cacheKeyOf(job))
    if (state === undefined) return false
    this.states.delete(cacheKeyOf(job))
    // Known only by its id and never delivered before, this is a redrive, which has fresh attempts.
    if (job.delivery.brokerId === undefined && job.delivery.redeliveries === 0) return false
    Object.assign(job, state)
    return true
  }
}

function cacheKeyOf({ delivery, identity }: Job): string {
  return delivery.brokerId ?? identity
}
