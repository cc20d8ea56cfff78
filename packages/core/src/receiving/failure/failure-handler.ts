import type { Runtime } from '../../runtime/runtime.js'
import { backoffMs } from '../../support/backoff.js'
import { sleep } from '../../support/clock.js'
import { hasCode } from '../../support/errors.js'
import { LONGEST_LIFE_MS } from '../../support/options.js'
import { messageOf } from '../../support/text.js'
import type { SubscriptionTelemetry } from '../../telemetry/subscription-telemetry.js'
import type { DeadLetterReason } from '../../transport/spi/message.js'
import type { Disposition, Job } from '../deliveries/job.js'
import type { LeaseLimit } from '../execution/lease-limit.js'
import type { Registration } from '../subscription/registration.js'
import { namedDelayMs } from './retry-policy.js'
import { RetryStateCache } from './retry-state-cache.js'
import type { RetryAndDeadLetterWriter } from './writer.js'

/** Decides what follows a failed run: a retry in place, a retry through the broker, or a dead letter. */
export class FailureHandler {
  private readonly retryStates = new RetryStateCache()
  private readonly ordered: boolean

  constructor(
    private readonly registration: Registration,
    private readonly writer: RetryAndDeadLetterWriter,
    private readonly runtime: Runtime,
    private readonly telemetry: SubscriptionTelemetry | undefined,
  ) {
    this.ordered = registration.route.channel.ordered
  }

  /** `run`: the wait for a retry in place is over, and the job should run again. */
  async retryOrDeadLetter(job: Job, error: unknown, limit: LeaseLimit | undefined): Promise<Disposition | 'run'> {
    const { retry } = this.registration
    const { clock, logger, events } = this.runtime
    this.runtime.harness?.failed?.(job.delivery)
    if (hasCode(error, 'PERMANENT')) return this.deadLetter(job, 'permanent-error', error, job.attempt)
    if (job.attempt >= retry.attempts) return this.deadLetter(job, 'attempts-exhausted', error, job.attempt)
    const delayMs = namedDelayMs(error, this.longestWaitMs) ?? backoffMs(retry, job.attempt, clock.jitter)
    if (clock.now() + delayMs >= job.expiresAt) {
      const problem = new Error(`it expires before its next attempt: ${messageOf(error)}`, { cause: error })
      return this.deadLetter(job, 'expired', problem, job.attempt)
    }
    if (this.ordered && limit?.admitsRetry(delayMs) === false) {
      const text = `its attempts have filled the broker's longest lease: ${messageOf(error)}`
      return this.deadLetter(job, 'attempts-exhausted', new Error(text, { cause: error }), job.attempt)
    }
    logger.warn({ ...job.info, err: error, delayMs }, 'A handler failed, and will run again')
    this.telemetry?.retrying()
    events.emit('retrying', { ...job.info, error, delayMs })
    if (!this.ordered) {
      const next = await this.writer.defer(job, job.attempt, clock.now() + delayMs)
      if (next === 'run') job.attempt++
      return next
    }
    // An ordered message waits in this process, since on the broker it would land behind its successors.
    job.attempt++
    job.notBefore = clock.monotonic() + delayMs
    await this.waitForRetry(job)
    return 'run'
  }

  async deadLetter(job: Job, reason: DeadLetterReason, error: unknown, attempts: number): Promise<Disposition> {
    this.runtime.harness?.failed?.(job.delivery)
    if ((await this.writer.deadLetter(job, reason, error, attempts)) === 'release') return this.release(job)
    this.telemetry?.deadLettered(reason)
    if (reason === 'expired') this.runtime.events.emit('expired', { ...job.info, expiresAt: new Date(job.expiresAt) })
    return 'ack'
  }

  /** Remembers the attempts of an ordered message that goes back to the broker, for `resume`. */
  release(job: Job): 'release' {
    if (this.ordered) this.retryStates.save(job)
    return 'release'
  }

  /** If this process released the message between two attempts, restores its count and returns the rest of its wait. */
  resume(job: Job): Promise<void> | undefined {
    return this.retryStates.restore(job) ? this.waitForRetry(job) : undefined
  }

  /** A wait of 0 still sets a timer, so that I/O gets its turn. The loop is for timers that fire a millisecond early. */
  private async waitForRetry(job: Job): Promise<void> {
    const { clock } = this.runtime
    do await sleep(clock, Math.ceil(job.notBefore - clock.monotonic()), job.cancelSignal)
    while (job.active && clock.monotonic() < job.notBefore)
  }

  /** An ordered message waits in place, so all its waits must fit in one lease, and in its retention. */
  private get longestWaitMs(): number {
    const { retry, route } = this.registration
    const { retentionMs } = route.channel
    return this.ordered
      ? Math.min(retentionMs, route.transport.capabilities.maxLeaseMs) / retry.attempts
      : Math.min(retentionMs, LONGEST_LIFE_MS)
  }
}
