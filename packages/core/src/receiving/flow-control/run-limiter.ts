import type { Clock } from '../../support/clock.js'
import { RateLimiter } from '../../support/rate-limiter.js'
import { Semaphore, type Waiter } from '../../support/semaphore.js'
import type { Awaitable } from '../../support/sequencer.js'
import type { Job } from '../deliveries/job.js'
import type { Registration } from '../subscription/registration.js'

/** Holds a subscription's runs to its `concurrency` and its `rateLimit`. */
export class RunLimiter {
  private readonly slots: Semaphore
  private readonly rate: RateLimiter | undefined

  constructor({ concurrency, rateLimit }: Pick<Registration, 'concurrency' | 'rateLimit'>, clock: Clock) {
    this.slots = new Semaphore(concurrency)
    this.rate = rateLimit && new RateLimiter(rateLimit, clock)
  }

  /** False if the job became inactive first. Otherwise the caller must call `release`. */
  acquire(job: Job): Awaitable<boolean> {
    return this.rate === undefined ? this.slots.acquire(job) : this.acquireAtRate(job, this.rate)
  }

  /** As `acquire`, for a batch, which has no rate limit. */
  acquireSlot(waiter: Waiter): Awaitable<boolean> {
    return this.slots.acquire(waiter)
  }

  release(): void {
    this.slots.release()
  }

  dropInactive(): void {
    this.slots.dropInactive()
    this.rate?.dropInactive()
  }

  private async acquireAtRate(job: Job, rate: RateLimiter): Promise<boolean> {
    if (!(await this.slots.acquire(job))) return false
    if (await rate.acquire(job)) return true
    this.slots.release()
    return false
  }
}
