import { deferred } from '../../support/async.js'
import type { Job } from '../deliveries/job.js'
import { isSuccess, type Outcome } from '../execution/outcome.js'

/** A job's place in a batch, until the batch has an outcome for it. */
export class Member {
  /** The next member of the same key. */
  next: Member | undefined
  concluded = false
  private readonly result = deferred<Outcome | undefined>()

  constructor(readonly job: Job) {}

  /** `undefined`: the job did not run. */
  get outcome(): Promise<Outcome | undefined> {
    return this.result.promise
  }

  /**
   * Any outcome but a success takes the key's later members out of the batch. That also drops a failure which one of
   * them has had, since that one ran on the assumption that this one succeeds.
   */
  conclude(outcome: Outcome | undefined): void {
    if (this.concluded) return
    this.concluded = true
    this.result.resolve(outcome)
    if (isSuccess(outcome)) return
    for (let later = this.next; later !== undefined; later = later.next) {
      if (later.job.batched === later.outcome) later.job.batched = undefined
      later.concluded = true
      later.result.resolve(undefined)
    }
  }
}
