import type { Runtime } from '../../runtime/runtime.js'
import { backOff } from '../../support/backoff.js'
import type { Job } from '../deliveries/job.js'

/** The backoff of jobs that wait for one dependency, such as the store. It shows in `health()` while any job does. */
export class DependencyBackoff {
  private readonly tries = new Map<Job, number>()
  private readonly failing = new Set<Job>()

  constructor(
    private readonly component: string,
    private readonly runtime: Runtime,
  ) {}

  /** Backs off before the job's next try, and returns how many tries it has had. A wait with no `error` is healthy. */
  async wait(job: Job, error: unknown): Promise<number> {
    const tries = (this.tries.get(job) ?? 0) + 1
    this.tries.set(job, tries)
    if (error === undefined) this.recover(job)
    else {
      this.failing.add(job)
      this.runtime.health.report(this.component, error)
    }
    await backOff(this.runtime.clock, tries, job.cancelSignal)
    return tries
  }

  /** Calls `work` until it resolves. `undefined`: the job became inactive first. */
  async until<T>(job: Job, work: () => Promise<T>): Promise<T | undefined> {
    try {
      while (!job.lost) {
        try {
          return await work()
        } catch (error) {
          await this.wait(job, error)
          if (!job.active) break
        }
      }
      return undefined
    } finally {
      this.clear(job)
    }
  }

  /** Call when the job no longer waits for the dependency. */
  clear(job: Job): void {
    if (this.tries.delete(job)) this.recover(job)
  }

  private recover(job: Job): void {
    if (this.failing.delete(job) && this.failing.size === 0) this.runtime.health.report(this.component, undefined)
  }
}
