import { titleOf } from '../contracts/channel.js'
import type { Runtime } from '../runtime/runtime.js'
import { Sequencer } from '../support/sequencer.js'
import type { SubscriptionTelemetry } from '../telemetry/subscription-telemetry.js'
import type { Delivery } from '../transport/spi/consumer.js'
import { BatchRunner, type BatchParts } from './batching/batch-runner.js'
import { BatchCollector } from './batching/collector.js'
import { EarlyDecoder } from './deliveries/early-decoder.js'
import { identify } from './deliveries/identify.js'
import { InFlightDeliveries } from './deliveries/in-flight.js'
import { Job, type Disposition } from './deliveries/job.js'
import { LeaseLimit } from './execution/lease-limit.js'
import type { BeforeHandler, Outcome } from './execution/outcome.js'
import type { Runner } from './execution/runner.js'
import { FailureHandler } from './failure/failure-handler.js'
import type { RetryAndDeadLetterWriter } from './failure/writer.js'
import { AdaptivePrefetch } from './flow-control/adaptive-prefetch.js'
import { waitUntilDue } from './flow-control/delay.js'
import { DependencyBackoff } from './flow-control/dependency-backoff.js'
import { PerKeyExecutor } from './flow-control/per-key-executor.js'
import type { RunLimiter } from './flow-control/run-limiter.js'
import type { Parker } from './parking/parker.js'
import type { PoisonMessageDetector } from './poison/poison-message-detector.js'
import type { Replier } from './responding/replier.js'
import { dispatch } from './subscription/dispatch.js'
import type { Registration } from './subscription/registration.js'
import type { UnknownTypes } from './subscription/unknown-types.js'
import type { MigrationHooks } from './migration-hooks.js'
import type { Link } from '../routing/link.js'

/** The stages that need more than a registration to be built. */
export interface ReceiveStages {
  readonly migration: MigrationHooks
  /** A subscription on two brokers has two pipelines, and one limiter. */
  readonly limiter: RunLimiter
  readonly poison: PoisonMessageDetector
  readonly runner: Runner
  readonly writer: RetryAndDeadLetterWriter
  readonly unknownTypes: UnknownTypes
  /** Each of these is absent unless the subscription uses it. */
  readonly parker?: Parker | undefined
  readonly replier?: Replier | undefined
  readonly batches?: Pick<BatchParts, 'caller' | 'inbox'> | undefined
}

/**
 * The way of a delivery through one subscription, from `receive` down to `attempt`. The pipeline outlives consumers,
 * so that after a reconnect a key still waits for its handler from before.
 */
export class ReceivePipeline {
  readonly prefetch: AdaptivePrefetch
  private readonly inFlight: InFlightDeliveries
  private readonly arrivalOrder = new Sequencer()
  private readonly perKey = new PerKeyExecutor<string | undefined, Job>((job) => this.start(job))
  private readonly limiter: RunLimiter
  private readonly backoff: DependencyBackoff
  private readonly decoder: EarlyDecoder
  private readonly failures: FailureHandler
  private readonly telemetry: SubscriptionTelemetry | undefined
  private readonly batches: { readonly runner: BatchRunner; readonly collector: BatchCollector } | undefined
  private closed = false

  constructor(
    private readonly registration: Registration,
    private readonly stages: ReceiveStages,
    link: Link,
    private readonly runtime: Runtime,
  ) {
    const { route, subscription } = registration
    const { maxLeaseMs } = route.transport.capabilities
    this.telemetry = runtime.telemetry?.subscription(subscription, route.transport)
    this.prefetch = new AdaptivePrefetch({ ...registration, ordered: route.channel.ordered, maxLeaseMs }, runtime.clock)
    this.inFlight = new InFlightDeliveries(runtime, (lease) => this.leaseLost(lease))
    this.limiter = stages.limiter
    this.backoff = new DependencyBackoff(link.component(`Handling ${titleOf(subscription)}`), runtime)
    this.decoder = new EarlyDecoder(registration.timeoutMs, this.backoff, runtime.clock)
    this.failures = new FailureHandler(registration, stages.writer, runtime, this.telemetry)
    if (registration.batch === undefined || stages.batches === undefined) return
    const runner = new BatchRunner(registration, {
      ...stages,
      ...stages.batches,
      inFlight: this.inFlight,
      clock: runtime.clock,
    })
    const collector = new BatchCollector(registration.batch, route.channel.ordered, {
      limiter: this.limiter,
      clock: runtime.clock,
      behind: (job) => this.perKey.waitingFor(job.message.key),
      accepts: (job) => runner.accepts(job),
      run: (members) => runner.run(members),
    })
    this.batches = { runner, collector }
  }

  receive(delivery: Delivery): void {
    const { registration, runtime } = this
    // 1. Pick the contract and the handler by the message's type.
    const job = new Job(delivery, dispatch(registration, delivery.message), registration, runtime.clock)
    if (this.closed) job.recall()
    this.inFlight.add(job)
    // 2. Work out a foreign message's id and key, without letting later messages pass it.
    const identified = identify(job, registration, this.decoder)
    if (this.arrivalOrder.passes(identified)) this.enter(job)
    else void this.arrivalOrder.run(identified, this.enter.bind(this, job))
  }

  private enter(job: Job): void {
    if (!job.isForAnotherGroup && job.message.copiedAt === undefined && job.isDue) this.reportReceived(job)
    // 3. On an ordered channel, wait for the earlier messages of the key.
    this.batches?.collector.arriving(job)
    if (this.registration.route.channel.ordered) this.perKey.enter(job.message.key, job)
    else this.start(job)
  }

  /** Never rejects. */
  private async process(job: Job): Promise<Disposition> {
    const { migration, poison, replier } = this.stages
    const { batches } = this
    // The job may have run already, in the batch of an earlier job of its key.
    let outcome = job.batched === undefined ? undefined : await job.batched
    // 4. Acknowledge what is not for this group. In a migration, wait for the key's messages on the old broker. A job
    // that has run passes here too, so that a migration notices a late sender.
    const decision = migration.admit(job, this.inFlight)
    const admitted = typeof decision === 'string' ? decision : await decision
    if (outcome === undefined) {
      if (admitted !== 'run') return admitted
      if (job.dueAt === undefined) this.reportReceived(job)
      const next = this.mayBeHeld(job) ? await this.hold(job) : 'run'
      if (next !== 'run') return next
      // An `at-most-once` message is acknowledged before its run, so a stop would lose one that waited there for its codec.
      if (job.contract.codec !== undefined && this.registration.delivery === 'at-most-once')
        await this.decoder.decode(job)
      // Wait for the rest of a backoff that a pause or a lost lease interrupted.
      const backoff = this.failures.resume(job)
      if (backoff !== undefined) await backoff
    }
    const limit = this.leaseLimitOf(job)
    for (; ; outcome = undefined) {
      // 8. Wait for `concurrency` and `rateLimit`, or for a batch.
      if (outcome === undefined && batches?.runner.accepts(job)) outcome = await batches.collector.add(job)
      else if (outcome === undefined && (await this.limiter.acquire(job))) {
        // 9. Isolate a message that may be poison, and 10. run the handler.
        if (poison.tryEnter(job)) {
          outcome = await this.attempt(job, limit, undefined)
          const checking = poison.leave(job, outcome)
          if (checking !== undefined) await checking
        } else outcome = await poison.run(job, this.attempt.bind(this, job, limit))
        this.limiter.release()
      }
      if (outcome?.kind === 'postponed') {
        await this.backoff.wait(job, outcome.error)
        continue
      }
      this.backoff.clear(job)
      if (outcome === undefined || job.lost) return this.failures.release(job)
      // 11. Act on the outcome. A reply, retry or dead letter is stored before the delivery is acknowledged.
      switch (outcome.kind) {
        case 'processed':
        case 'duplicate':
          if (outcome.kind === 'duplicate') this.telemetry?.duplicate()
          this.emit(outcome.kind, job)
          return replier === undefined ? 'ack' : replier.answer(job, outcome.reply)
        case 'defective': {
          const disposition = await this.failures.deadLetter(job, outcome.reason, outcome.error, job.attempt - 1)
          if (disposition === 'ack') await poison.clear(job)
          return disposition
        }
        case 'failed': {
          const next = await this.failures.retryOrDeadLetter(job, outcome.error, limit)
          if (next !== 'run') return next
        }
      }
    }
  }

  private mayBeHeld(job: Job): boolean {
    const { handler, dueAt } = job
    return dueAt !== undefined || handler === 'ignore' || handler === 'unknown' || this.stages.parker !== undefined
  }

  private async hold(job: Job): Promise<Disposition | 'run'> {
    const { writer, parker, unknownTypes } = this.stages
    const { route, onUnknownType } = this.registration
    if (job.handler === 'ignore' || (job.handler === 'unknown' && onUnknownType === 'skip')) {
      this.telemetry?.skipped()
      return 'ack'
    }
    // 5. Wait until the message is due.
    if (job.dueAt !== undefined) {
      const next = await waitUntilDue(job, job.dueAt, writer, route.transport.capabilities, this.runtime.clock)
      if (next !== 'run') return next
      this.reportReceived(job)
    }
    // 6. Store the message if its key is parked, and 7. keep one of an unknown type for a newer worker.
    const next = (await parker?.admit(job)) ?? 'run'
    return next === 'run' && job.handler === 'unknown' ? unknownTypes.hold(job, writer) : next
  }

  /** 12. Acknowledges or releases the delivery, and lets the next message of its key start. */
  private settle(job: Job, disposition: Disposition): void {
    if (disposition === 'ack') this.prefetch.finished()
    this.inFlight.settle(job, disposition)
    if (this.registration.route.channel.ordered) this.perKey.leave(job.message.key)
  }

  private start(job: Job): void {
    void this.process(job).then((disposition) => this.settle(job, disposition))
  }

  /** One run, under the broker's longest lease, or after the acknowledgement for `at-most-once`. */
  private attempt(job: Job, limit: LeaseLimit | undefined, beforeHandler: BeforeHandler): Promise<Outcome | undefined> {
    if (!job.active) return Promise.resolve(undefined)
    if (this.registration.delivery === 'at-most-once') return this.runAfterAcknowledging(job)
    const { runner } = this.stages
    return limit === undefined ? runner.run(job, beforeHandler) : this.runWithin(limit, job, beforeHandler)
  }

  private runWithin(limit: LeaseLimit, job: Job, beforeHandler: BeforeHandler): Promise<Outcome | undefined> {
    const { timeoutMs, graceMs } = this.registration
    const { runner } = this.stages
    return limit.watch(
      () => runner.run(job, beforeHandler),
      timeoutMs + graceMs,
      () => runner.cutShort(job),
    )
  }

  private runAfterAcknowledging(job: Job): Promise<Outcome | undefined> {
    const { runner } = this.stages
    return new Promise((resolve) => {
      this.inFlight.acknowledge(job, (confirmed) => resolve(confirmed && !job.lost ? runner.run(job) : undefined))
    })
  }

  /** Whether a delivery that arrives now would be handled. */
  get open(): boolean {
    return !this.closed
  }

  /** How many deliveries are not settled yet. */
  get size(): number {
    return this.inFlight.size
  }

  /** Releases the deliveries that have not started, and resolves when the rest are settled. */
  recall(): Promise<void> {
    for (const job of this.inFlight.all()) job.recall()
    this.dropInactive()
    return this.inFlight.untilEmpty()
  }

  /** As `recall`, and also releases every delivery that arrives until `reopen`. */
  drain(): Promise<void> {
    this.closed = true
    return this.recall()
  }

  reopen(): void {
    this.closed = false
  }

  /** Interrupts the running handlers. No delivery is settled from now on. */
  abort(): void {
    const { poison, runner, writer } = this.stages
    this.closed = true
    for (const job of this.inFlight.all()) job.abandon()
    this.batches?.collector.dropInactive()
    this.limiter.dropInactive()
    poison.close()
    runner.abort()
    writer.close?.()
  }

  private leaseLost(lease: AbortSignal): void {
    this.stages.poison.leaseLost(lease)
    for (const job of this.perKey.evict(({ lost }) => lost)) this.inFlight.settle(job, 'release')
    for (const job of this.inFlight.all()) job.cancelIfInactive()
    this.dropInactive()
  }

  /** Ends the waits of jobs that were recalled or lost their lease, and interrupts the runs of the latter. */
  private dropInactive(): void {
    this.batches?.collector.dropInactive()
    this.limiter.dropInactive()
    this.stages.poison.dropInactive()
    this.stages.runner.interruptLost()
  }

  private leaseLimitOf(job: Job): LeaseLimit | undefined {
    const { delivery, route } = this.registration
    const { maxLeaseMs } = route.transport.capabilities
    const isLimited = delivery !== 'at-most-once' && maxLeaseMs !== Infinity
    return isLimited ? new LeaseLimit(job, maxLeaseMs, this.runtime.clock) : undefined
  }

  private reportReceived(job: Job): void {
    if (job.reported || !job.active) return
    job.reported = true
    this.telemetry?.received(job.delivery.message)
    this.emit('received', job)
  }

  private emit(name: 'received' | 'processed' | 'duplicate', job: Job): void {
    if (this.runtime.events.hasListeners(name)) this.runtime.events.emit(name, job.info)
  }
}
