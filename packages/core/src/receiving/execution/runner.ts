import { titleOf } from '../../contracts/channel.js'
import type { Runtime } from '../../runtime/runtime.js'
import { Deadlines } from '../../support/deadlines.js'
import { PermanentError, WaybillError } from '../../support/errors.js'
import type { Operation } from '../../telemetry/operation.js'
import type { SubscriptionTelemetry } from '../../telemetry/subscription-telemetry.js'
import type { Job } from '../deliveries/job.js'
import type { Registration } from '../subscription/registration.js'
import type { HandleMiddleware, Handler } from '../types.js'
import { RunContext } from './context.js'
import { decode } from './decode.js'
import { runIdempotently, type HandlerIdempotencyStore } from './idempotency.js'
import { leaseReserveMs } from './lease-limit.js'
import { throughMiddleware } from './middleware.js'
import type { BeforeHandler, Outcome } from './outcome.js'
import { Run, type BatchMembership, type Invoke, type Outbound } from './run.js'
import { traced } from './traced.js'

const PROCESSED: Outcome = { kind: 'processed' }
const POSTPONED: Outcome = { kind: 'postponed' }
const NO_REPLY = 'A middleware ended the run without a reply'

/** Calls the handler of the job's type. Only a job that has one gets this far. */
export const callHandler: Invoke = ({ job }, payload, ctx) => (job.handler as Handler<unknown>)(payload, ctx)

/** What a runner is built from, beside its registration. */
export interface RunnerParts extends Outbound {
  readonly middleware: readonly HandleMiddleware[]
  /** The inbox or dedupe, if the handler has one. */
  readonly idempotency: HandlerIdempotencyStore | undefined
  readonly invoke: Invoke
}

/** Runs one subscription's handler: inbox or dedupe, then decode, middleware and handler under the time limit. */
export class Runner {
  private readonly reportedLost = new WeakSet<Run>()
  /** Each run under way is in exactly one of `timeouts`, `graces` and `shortGraces`. */
  private readonly timeouts: Deadlines<Run>
  private readonly graces: Deadlines<Run>
  /** The grace period of a run that was cut short, which must end within its lease. */
  private readonly shortGraces: Deadlines<Run>
  private readonly telemetry: SubscriptionTelemetry | undefined

  constructor(
    private readonly registration: Registration,
    private readonly parts: RunnerParts,
    private readonly runtime: Runtime,
  ) {
    const { route, subscription, timeoutMs, graceMs } = registration
    this.telemetry = runtime.telemetry?.subscription(subscription, route.transport)
    const graceEnded = (run: Run): void => {
      runtime.logger.error(run.job.info, 'A handler that timed out is still running. Its key goes on without it')
      this.giveUp(run)
    }
    const reserveMs = leaseReserveMs(route.transport.capabilities.maxLeaseMs)
    this.graces = new Deadlines(runtime.clock, graceMs, graceEnded)
    this.shortGraces = new Deadlines(runtime.clock, Math.min(graceMs, reserveMs / 2), graceEnded)
    this.timeouts = new Deadlines(runtime.clock, timeoutMs, (run) => {
      const text = `The handler of ${titleOf(subscription)} took more than its timeoutMs of ${timeoutMs}.`
      run.deadline = this.graces.add(run)
      run.interrupt(new WaybillError('HANDLER_TIMEOUT', text))
    })
  }

  /** Never rejects. */
  run(job: Job, beforeHandler?: BeforeHandler, batch?: BatchMembership): Promise<Outcome> {
    const { subscription } = this.registration
    const operation = this.telemetry?.processing(job.message, job.attempt)
    const run = new Run(job, subscription, this.parts, operation, batch)
    const outcome =
      operation === undefined ? this.begin(run, beforeHandler) : this.beginTraced(run, operation, beforeHandler)
    this.runtime.harness?.track(
      outcome,
      `the handler of ${titleOf(subscription)} on message ${job.message.id}`,
      run.signal,
    )
    return outcome
  }

  /** Times the job's run out now, because the broker's longest lease is about to end. */
  cutShort(job: Job): void {
    const run = this.running().find((each) => each.job === job)
    if (run === undefined) return
    const title = titleOf(this.registration.subscription)
    run.deadline?.remove()
    run.deadline = this.shortGraces.add(run)
    run.interrupt(
      new WaybillError('HANDLER_TIMEOUT', `The handler of ${title} ran until the end of the broker's longest lease.`),
    )
  }

  /** Interrupts each run whose lease is lost, once. */
  interruptLost(): void {
    for (const run of this.running()) {
      if (!run.job.lost || this.reportedLost.has(run)) continue
      this.reportedLost.add(run)
      const title = titleOf(this.registration.subscription)
      run.interrupt(new WaybillError('LEASE_LOST', `The lease on a message of ${title} was lost. It will come again.`))
      const level = this.runtime.harness?.isInjected?.(run.job.delivery.lease.reason) ? 'debug' : 'warn'
      this.runtime.logger[level](run.job.info, 'A lease was lost while its handler ran. The message will come again')
      this.runtime.events.emit('lease-lost', run.job.info)
    }
  }

  /** Interrupts every run, and stops waiting for them. */
  abort(): void {
    for (const run of this.running()) {
      run.interrupt(new WaybillError('STOPPED', 'The bus stopped before the handler finished.'))
      this.runtime.logger.warn(run.job.info, 'The bus stopped before a handler finished')
      this.giveUp(run)
    }
    this.timeouts.clear()
    this.graces.clear()
    this.shortGraces.clear()
  }

  private running(): Run[] {
    return [...this.shortGraces.items(), ...this.graces.items(), ...this.timeouts.items()]
  }

  private beginTraced(run: Run, operation: Operation, beforeHandler: BeforeHandler): Promise<Outcome> {
    return traced(operation, () => this.begin(run, beforeHandler))
  }

  private begin(run: Run, beforeHandler: BeforeHandler): Promise<Outcome> {
    const { idempotency } = this.parts
    if (idempotency === undefined || run.tx !== undefined) return this.enter(run, beforeHandler)
    return this.enterOnce(idempotency, run, beforeHandler)
  }

  private enterOnce(idempotency: HandlerIdempotencyStore, run: Run, beforeHandler: BeforeHandler): Promise<Outcome> {
    // A store may call back in another async context, so the run's span is made active again.
    return runIdempotently(
      idempotency,
      this.registration,
      run,
      () => run.operation?.within(() => this.enter(run, beforeHandler)) ?? this.enter(run, beforeHandler),
    )
  }

  private enter(run: Run, beforeHandler: BeforeHandler): Promise<Outcome> {
    return beforeHandler === undefined ? this.timed(run) : this.timedAfter(run, beforeHandler())
  }

  private async timedAfter(run: Run, entered: Promise<void>): Promise<Outcome> {
    await entered
    return run.job.active ? this.timed(run) : POSTPONED
  }

  /** The time limit begins here, so that a wait for the store does not count against it. */
  private timed(run: Run): Promise<Outcome> {
    const outcome = new Promise<Outcome>((resolve) => (run.conclude = resolve))
    run.deadline = this.timeouts.add(run)
    const { harness } = this.runtime
    if (harness?.running === undefined) void this.invoke(run)
    else {
      const { delivery, attempt } = run.job
      const on = { subscription: this.registration.subscription, delivery, attempt }
      void harness.running(run.signal, this.invoke.bind(this, run), on)
    }
    harness?.entered(run.job.delivery)
    return outcome
  }

  private async invoke(run: Run): Promise<void> {
    const { job } = run
    let outcome = PROCESSED
    try {
      const decoding = job.defect ?? decode(job.contract, job.message, run)
      const decoded = decoding instanceof Promise ? await decoding : decoding
      if ('unavailable' in decoded) outcome = { kind: 'postponed', error: decoded.unavailable }
      else if ('reason' in decoded) outcome = { kind: 'defective', reason: decoded.reason, error: decoded.error }
      else if (run.interruption !== undefined) throw run.interruption
      // The expiry is checked after the inbox, so that a late copy of a handled message counts as a duplicate.
      else if (job.hasExpired) outcome = expiry(job)
      else {
        await this.handle(run, decoded.payload)
        if (run.reply === undefined && this.registration.route.channel.query) throw new PermanentError(NO_REPLY)
        const finishing = run.finish()
        if (finishing !== undefined) await finishing
        if (run.reply !== undefined) outcome = { kind: 'processed', reply: run.reply }
      }
    } catch (error) {
      outcome = { kind: 'failed', error: run.interruption ?? error }
    }
    run.end(outcome)
  }

  private handle(run: Run, payload: unknown): unknown {
    const invoke = run.batch?.invoke ?? this.parts.invoke
    const ctx = new RunContext(run)
    return this.parts.middleware.length === 0
      ? invoke(run, payload, ctx)
      : this.throughMiddleware(run, invoke, payload, ctx)
  }

  private throughMiddleware(run: Run, invoke: Invoke, payload: unknown, ctx: RunContext): Promise<void> {
    const { contract } = run.job
    const { group } = this.registration.subscription
    const handle = async (): Promise<void> => {
      await invoke(run, payload, ctx)
    }
    const innermost = run.tx === undefined ? handle : () => run.require(handle())
    return throughMiddleware(this.parts.middleware, { contract, group, payload, ctx }, innermost)
  }

  private giveUp(run: Run): void {
    run.end({ kind: 'failed', error: run.interruption })
  }
}

function expiry({ expiresAt }: Job): Outcome {
  return { kind: 'defective', reason: 'expired', error: `it expired at ${new Date(expiresAt).toISOString()}` }
}
