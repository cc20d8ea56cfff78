import { titleOf } from '../contracts/channel.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Sender } from '../sending/sender.js'
import { Deadlines } from '../support/deadlines.js'
import { WaybillError } from '../support/errors.js'
import type { Operation } from '../telemetry/operation.js'
import type { SubscriptionTelemetry } from '../telemetry/subscription-telemetry.js'
import { RunContext } from './context.js'
import { decode } from './decode.js'
import { guarded, type HandlerGuard } from './guarded.js'
import type { Job } from './job.js'
import { throughMiddleware } from './middleware.js'
import type { Outcome } from './outcome.js'
import type { Registration } from './registration.js'
import { Run } from './run.js'
import { traced } from './traced.js'
import type { HandleMiddleware } from './types.js'

const PROCESSED: Outcome = { kind: 'processed' }

/** Runs one subscription's handler: inbox or dedupe, then decode, middleware and handler under the time limit. */
export class Runner {
  private readonly toldOfLoss = new WeakSet<Run>()
  /** Each run under way is in one of these two. */
  private readonly timeouts: Deadlines<Run>
  private readonly graces: Deadlines<Run>
  private readonly telemetry: SubscriptionTelemetry | undefined

  constructor(
    private readonly registration: Registration,
    private readonly middleware: readonly HandleMiddleware[],
    private readonly guard: HandlerGuard | undefined,
    private readonly sender: Sender,
    private readonly runtime: Runtime,
  ) {
    const { subscription, timeoutMs, graceMs } = registration
    this.telemetry = runtime.telemetry?.subscription(subscription)
    this.graces = new Deadlines(runtime.clock, graceMs, (run) => {
      runtime.logger.error(run.job.info, 'A handler that timed out is still running. Its key goes on without it')
      this.giveUp(run)
    })
    this.timeouts = new Deadlines(runtime.clock, timeoutMs, (run) => {
      const text = `The handler of ${titleOf(subscription)} took more than its timeoutMs of ${timeoutMs}.`
      run.deadline = this.graces.add(run)
      run.interrupt(new WaybillError('HANDLER_TIMEOUT', text))
    })
  }

  /** Never rejects. */
  run(job: Job): Promise<Outcome> {
    const { subscription } = this.registration
    const operation = this.telemetry?.processing(job.message, job.attempt)
    const run = new Run(job, subscription, this.sender, operation)
    const outcome = operation === undefined ? this.begin(run) : this.beginTraced(run, operation)
    this.runtime.transport.harness?.track(
      outcome,
      `the handler of ${titleOf(subscription)} on message ${job.message.id}`,
      run.signal,
    )
    return outcome
  }

  /** Tells the runs whose lease is lost. */
  sweep(): void {
    for (const run of this.running()) {
      if (!run.job.lost || this.toldOfLoss.has(run)) continue
      this.toldOfLoss.add(run)
      const title = titleOf(this.registration.subscription)
      run.interrupt(new WaybillError('LEASE_LOST', `The lease on a message of ${title} was lost. It will come again.`))
      this.runtime.logger.warn(run.job.info, 'A lease was lost while its handler ran. The message will come again')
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
  }

  private running(): Run[] {
    return [...this.graces.items(), ...this.timeouts.items()]
  }

  /** A method of its own, since V8 would allocate the closure's scope for untraced runs too. */
  private beginTraced(run: Run, operation: Operation): Promise<Outcome> {
    return traced(operation, () => this.begin(run))
  }

  private begin(run: Run): Promise<Outcome> {
    if (this.guard === undefined) return this.timed(run)
    // A store may call back from where the run's context is lost.
    return guarded(
      this.guard,
      this.registration,
      run,
      () => run.operation?.within(() => this.timed(run)) ?? this.timed(run),
    )
  }

  /** The time limit begins here, so that a wait for the store does not count against it. */
  private timed(run: Run): Promise<Outcome> {
    const outcome = new Promise<Outcome>((resolve) => (run.conclude = resolve))
    run.deadline = this.timeouts.add(run)
    void this.invoke(run)
    this.runtime.transport.harness?.entered(run.job.delivery)
    return outcome
  }

  private async invoke(run: Run): Promise<void> {
    const { job } = run
    let outcome = PROCESSED
    try {
      const decoding = job.defect ?? decode(this.registration.contract, job.message.body)
      const decoded = decoding instanceof Promise ? await decoding : decoding
      if ('reason' in decoded) outcome = { kind: 'defective', ...decoded }
      else if (run.interruption !== undefined) throw run.interruption
      // Checked behind the inbox, so that a late copy of a message that was handled counts as a duplicate.
      else if (job.hasExpired) outcome = expiry(job)
      else {
        await this.handle(run, decoded.payload)
        const finishing = run.finish()
        if (finishing !== undefined) await finishing
      }
    } catch (error) {
      outcome = { kind: 'failed', error: run.interruption ?? error }
    }
    run.end(outcome)
  }

  private handle(run: Run, payload: unknown): unknown {
    const { contract, subscription, handler } = this.registration
    const ctx = new RunContext(run)
    if (this.middleware.length === 0) return handler(payload, ctx)
    const handle = async (): Promise<void> => {
      await handler(payload, ctx)
    }
    const innermost = run.tx === undefined ? handle : () => run.require(handle())
    return throughMiddleware(this.middleware, { contract, group: subscription.group, payload, ctx }, innermost)
  }

  private giveUp(run: Run): void {
    run.end({ kind: 'failed', error: run.interruption })
  }
}

function expiry({ expiresAt }: Job): Outcome {
  return { kind: 'defective', reason: 'expired', error: `it expired at ${new Date(expiresAt).toISOString()}` }
}
