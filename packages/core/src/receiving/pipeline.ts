import { titleOf } from '../contracts/channel.js'
import type { Runtime } from '../runtime/runtime.js'
import { backoffMs } from '../support/backoff.js'
import { sleep } from '../support/clock.js'
import { hasCode } from '../support/errors.js'
import { redactError } from '../support/logger.js'
import { LONGEST_LIFE_MS } from '../support/options.js'
import { RateLimiter } from '../support/rate-limiter.js'
import { Semaphore } from '../support/semaphore.js'
import { messageOf } from '../support/text.js'
import type { SubscriptionTelemetry } from '../telemetry/subscription-telemetry.js'
import type { DeadLetterReason } from '../transport/spi/message.js'
import type { Job } from './deliveries/job.js'
import { LeaseLimit } from './execution/lease-limit.js'
import type { Outcome } from './execution/outcome.js'
import type { Runner } from './execution/runner.js'
import type { RetryAndDeadLetterWriter } from './failure/broker-writer.js'
import { namedDelayMs } from './failure/retry-policy.js'
import { RetryStateCache } from './failure/retry-state-cache.js'
import { DependencyBackoff } from './flow-control/dependency-backoff.js'
import type { PoisonMessageDetector } from './poison/poison-message-detector.js'
import type { Registration } from './subscription/registration.js'

/** Decides what happens to a message whose turn has come: run, retry, dead letter. */
export class Processor {
  private readonly slots: Semaphore
  private readonly throttle: RateLimiter | undefined
  private readonly holdUp: DependencyBackoff
  private readonly bookmarks = new RetryStateCache()
  private readonly telemetry: SubscriptionTelemetry | undefined

  constructor(
    private readonly registration: Registration,
    private readonly runner: Runner,
    private readonly court: PoisonMessageDetector,
    private readonly copies: RetryAndDeadLetterWriter,
    private readonly runtime: Runtime,
  ) {
    this.telemetry = runtime.telemetry?.subscription(registration.subscription)
    this.slots = new Semaphore(registration.concurrency)
    this.throttle = registration.rateLimit && new RateLimiter(registration.rateLimit, runtime.clock)
    this.holdUp = new DependencyBackoff(`Handling ${titleOf(registration.subscription)}`, runtime)
  }

  /** Reports that the message has arrived and is due, once. */
  announce(job: Job): void {
    if (job.reported || !job.active) return
    job.reported = true
    this.telemetry?.received(job.delivery.message)
    this.tell('received', job)
  }

  /** Tells whether the delivery is finished with and may be acknowledged. Never rejects. */
  async process(job: Job): Promise<boolean> {
    const { clock, transport } = this.runtime
    if (job.dueAt !== undefined) {
      const far = job.dueAt - clock.now() > transport.capabilities.shortestDeferMs
      const deferred = far ? job.active && (await this.copies.defer(job, job.attempt - 1, job.dueAt)) : 'due'
      if (deferred !== 'due') return deferred
      await this.waitUntil(job, job.dueAt)
      this.announce(job)
    }
    if (this.bookmarks.restore(job)) await this.backOff(job)
    const limit = this.leaseLimitOf(job)
    for (;;) {
      let outcome: Outcome | undefined
      if (await this.slots.acquire(job)) {
        if (this.throttle === undefined || (await this.throttle.acquire(job))) {
          outcome = await this.court.run(job, (entering) => this.attempt(job, limit, entering))
        }
        this.slots.release()
      }
      if (outcome?.kind === 'postponed') {
        await this.holdUp.wait(job, outcome.error)
        continue
      }
      this.holdUp.clear(job)
      if (outcome === undefined || job.lost) {
        this.bookmark(job)
        return false
      }
      switch (outcome.kind) {
        case 'processed':
        case 'duplicate':
          if (outcome.kind === 'duplicate') this.telemetry?.duplicate()
          this.tell(outcome.kind, job)
          return true
        case 'defective': {
          const stored = await this.giveUp(job, outcome.reason, outcome.error, job.attempt - 1)
          if (stored) await this.court.clear(job)
          return stored
        }
        case 'failed': {
          const next = await this.afterFailure(job, outcome.error, limit)
          if (next !== 'again') return next
        }
      }
    }
  }

  /** Tells `done` whether the broker has the acknowledgement. The job and its body are not kept alive meanwhile. */
  acknowledge(job: Job, done: (acknowledged: boolean) => void): void {
    const { logger, events } = this.runtime
    const { info, reported } = job
    const succeeded = (): void => {
      if (reported) events.emit('acknowledged', info)
      done(true)
    }
    const failed = (err: unknown): void => {
      logger.warn({ ...info, err: redactError(err) }, 'An acknowledgement failed. The message may come again')
      done(false)
    }
    job.acknowledged = true
    try {
      job.delivery.ack().then(succeeded, failed)
    } catch (error) {
      failed(error)
    }
  }

  leaseLost(lease: AbortSignal): void {
    this.court.leaseLost(lease)
  }

  /** Called when jobs were recalled or lost their lease. */
  sweep(): void {
    this.slots.dropInactive()
    this.throttle?.dropInactive()
    this.court.dropInactive()
    this.runner.interruptLost()
  }

  /** Called at the end of the bus's life, once every job is abandoned. */
  abort(): void {
    this.slots.dropInactive()
    this.throttle?.dropInactive()
    this.court.close()
    this.runner.abort()
    this.copies.close?.()
  }

  private leaseLimitOf(job: Job): LeaseLimit | undefined {
    const { maxLeaseMs } = this.runtime.transport.capabilities
    const needsLease = this.registration.delivery !== 'at-most-once'
    return needsLease && maxLeaseMs !== Infinity ? new LeaseLimit(job, maxLeaseMs, this.runtime.clock) : undefined
  }

  private attempt(job: Job, limit?: LeaseLimit, entering?: () => Promise<void>): Promise<Outcome | undefined> {
    const { delivery, timeoutMs, graceMs } = this.registration
    if (!job.active) return Promise.resolve(undefined)
    if (limit !== undefined) {
      return limit.watch(
        () => this.runner.run(job, entering),
        timeoutMs + graceMs,
        () => this.runner.cutShort(job),
      )
    }
    if (delivery !== 'at-most-once') return this.runner.run(job, entering)
    return new Promise((resolve) => {
      this.acknowledge(job, (acknowledged) => resolve(acknowledged && !job.lost ? this.runner.run(job) : undefined))
    })
  }

  private tell(name: 'received' | 'processed' | 'duplicate', job: Job): void {
    if (this.runtime.events.hasListeners(name)) this.runtime.events.emit(name, job.info)
  }

  private async afterFailure(job: Job, error: unknown, limit?: LeaseLimit): Promise<boolean | 'again'> {
    const { retry, subscription } = this.registration
    const { clock, logger, events } = this.runtime
    if (hasCode(error, 'PERMANENT')) return this.giveUp(job, 'permanent-error', error, job.attempt)
    if (job.attempt >= retry.attempts) return this.giveUp(job, 'attempts-exhausted', error, job.attempt)
    const delayMs = namedDelayMs(error, this.longestWaitMs) ?? backoffMs(retry, job.attempt, clock.jitter)
    if (clock.now() + delayMs >= job.expiresAt) {
      const problem = new Error(`it expires before its next attempt: ${messageOf(error)}`, { cause: error })
      return this.giveUp(job, 'expired', problem, job.attempt)
    }
    if (subscription.channel.ordered && limit?.admitsRetry(delayMs) === false) {
      const text = `its attempts have filled the broker's longest lease: ${messageOf(error)}`
      return this.giveUp(job, 'attempts-exhausted', new Error(text, { cause: error }), job.attempt)
    }
    logger.warn({ ...job.info, err: error, delayMs }, 'A handler failed, and will run again')
    this.telemetry?.retrying()
    events.emit('retrying', { ...job.info, error, delayMs })
    if (!subscription.channel.ordered) {
      const deferred = await this.copies.defer(job, job.attempt, clock.now() + delayMs)
      if (deferred !== 'due') return deferred
      job.attempt++
      return 'again'
    }
    job.attempt++
    job.notBefore = clock.monotonic() + delayMs
    await this.backOff(job)
    return 'again'
  }

  /**
   * An ordered message waits here, since back at the broker it would land behind its successors. A wait of 0 is still
   * a timer, so that I/O gets its turn. A timer can fire a millisecond early.
   */
  private async backOff(job: Job): Promise<void> {
    const { clock } = this.runtime
    do await sleep(clock, Math.ceil(job.notBefore - clock.monotonic()), job.cancelSignal)
    while (job.active && clock.monotonic() < job.notBefore)
  }

  private async giveUp(job: Job, reason: DeadLetterReason, error: unknown, attempts: number): Promise<boolean> {
    const done = await this.copies.deadLetter(job, reason, error, attempts)
    if (done) this.telemetry?.gaveUp(reason)
    else this.bookmark(job)
    if (done && reason === 'expired') {
      this.runtime.events.emit('expired', { ...job.info, expiresAt: new Date(job.expiresAt) })
    }
    return done
  }

  private bookmark(job: Job): void {
    if (this.registration.subscription.channel.ordered) this.bookmarks.save(job)
  }

  /** An ordered message waits in place, so all its waits must fit in one lease, and in its retention. */
  private get longestWaitMs(): number {
    const { retry, subscription } = this.registration
    const { ordered, retentionMs } = subscription.channel
    return ordered
      ? Math.min(retentionMs, this.runtime.transport.capabilities.maxLeaseMs) / retry.attempts
      : Math.min(retentionMs, LONGEST_LIFE_MS)
  }

  /** Takes no slot. `time` is a date that came with the message, so it follows the wall clock. */
  private async waitUntil(job: Job, time: number): Promise<void> {
    const { clock } = this.runtime
    while (job.active && clock.now() < time) await sleep(clock, time - clock.now(), job.cancelSignal)
  }
}
