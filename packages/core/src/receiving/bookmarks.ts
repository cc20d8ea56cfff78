import type { Job } from './job.js'

/** Far more than a subscription holds. Those beyond it are of messages that other processes have long taken. */
const MOST = 10_000

/**
 * An ordered message retries in place, so the broker knows neither its count nor its wait. This keeps both for one that
 * is given back or loses its lease. Otherwise one that meets a pause or a loss between its failures would never run
 * out of attempts.
 */
export class Bookmarks {
  private readonly marks = new Map<string, Pick<Job, 'attempt' | 'notBefore'>>()

  leave(job: Job): void {
    if (job.attempt === 1) return
    if (this.marks.size === MOST) this.marks.clear()
    this.marks.set(nameOf(job), { attempt: job.attempt, notBefore: job.notBefore })
  }

  /** Tells whether the job had a mark. */
  restore(job: Job): boolean {
    const mark = this.marks.size === 0 ? undefined : this.marks.get(nameOf(job))
    if (mark === undefined) return false
    this.marks.delete(nameOf(job))
    // Known only by its id and never delivered before, this is a redrive, which has fresh attempts.
    if (job.delivery.brokerId === undefined && job.delivery.redeliveries === 0) return false
    Object.assign(job, mark)
    return true
  }
}

function nameOf({ delivery, identity }: Job): string {
  return delivery.brokerId ?? identity
}
