import type { Transaction } from '../../storage/store.js'
import { deferred, lifetime, type Deferred } from '../../support/async.js'
import { WaybillError } from '../../support/errors.js'
import type { Job } from '../deliveries/job.js'
import { isSuccess, type Outcome } from '../execution/outcome.js'
import type { BatchMembership } from '../execution/run.js'
import type { Runner } from '../execution/runner.js'
import type { BatchHandlerCaller, Entry } from './handler.js'

/** How a job's run ended, and whose doing that was. */
export interface Result {
  readonly outcome: Outcome
  /**
   * - `own`: the job's.
   * - `shared`: it failed, and any job of the batch may be the cause.
   * - `other`: another job's. The run does not count.
   */
  readonly cause: 'own' | 'shared' | 'other'
}

interface Participant {
  readonly job: Job
  /** Set when the run has passed its middleware. */
  entry?: Entry
  /** Settles as the call of a single handler would. */
  handled?: Deferred<void>
  outcome?: Outcome
  cause: Result['cause']
}

const RUNS_AGAIN = new WaybillError('BATCH_FAILED', 'Another message of the batch failed, so this one will run again.')

/**
 * One call of a batch handler with several jobs. Each job has a run of its own, with its middleware, sends and time
 * limit. Where a single run would call the handler, these wait for each other.
 */
export class JointRun {
  private readonly interruption = lifetime()
  private readonly participants = new Map<Job, Participant>()
  private readonly gathered = deferred()
  private missing = 0

  constructor(
    private readonly runner: Runner,
    private readonly caller: BatchHandlerCaller,
    private readonly ordered: boolean,
  ) {}

  /** Aborts when any of the runs is interrupted. */
  get signal(): AbortSignal {
    return this.interruption.signal
  }

  /** Resolves to a result for each job, in order. Never rejects. */
  async run(jobs: readonly Job[], tx: Transaction | undefined): Promise<Result[]> {
    if (jobs.length === 0) return []
    const membership: BatchMembership = {
      tx,
      invoke: (run, payload, ctx) => this.join({ run, payload, ctx }),
      onInterrupt: (reason) => this.interruption.abort(reason),
    }
    this.missing = jobs.length
    const results = jobs.map(async (job): Promise<Result> => {
      const participant: Participant = { job, cause: 'own' }
      this.participants.set(job, participant)
      const outcome = (participant.outcome = await this.runner.run(job, undefined, membership))
      if (participant.entry === undefined) this.arrive()
      const wasInterrupted = this.signal.aborted && outcome.kind === 'failed'
      return { outcome, cause: wasInterrupted ? 'shared' : participant.cause }
    })
    // The handler is called from here, so that it does not run in the async context of one job's middleware.
    void this.gathered.promise.then(() => this.handle(tx !== undefined))
    return Promise.all(results)
  }

  /** A middleware that calls `next` again gets the same answer, since the batch is not called for it alone. */
  private join(entry: Entry): Promise<void> {
    const participant = this.participants.get(entry.run.job) as Participant
    if (participant.outcome !== undefined) return Promise.reject(RUNS_AGAIN)
    if (participant.handled === undefined) {
      participant.entry = entry
      participant.handled = deferred()
      this.arrive()
    }
    return participant.handled.promise
  }

  private arrive(): void {
    if (--this.missing === 0) this.gathered.resolve()
  }

  /** In a transaction any failure rolls back all, so the other runs end with an error too. */
  private async handle(inTransaction: boolean): Promise<void> {
    const waiting = this.withoutBlocked(inTransaction)
    if (waiting.length === 0) return
    const entries = waiting.map(({ entry }) => entry as Entry)
    const { failed, heldBack, thrown } = await this.caller.call(entries, this.signal)
    // After a failed statement every later one fails too, so in a transaction only the first failure is an item's own.
    const [firstFailed] = failed.keys()
    for (const participant of waiting) {
      const entry = participant.entry as Entry
      if (heldBack.has(entry)) refuse(participant, 'other', RUNS_AGAIN)
      else if (failed.has(entry) && (!inTransaction || entry === firstFailed)) {
        participant.handled?.reject(failed.get(entry))
      } else if (failed.has(entry)) refuse(participant, 'shared', failed.get(entry))
      else if (thrown !== undefined) refuse(participant, 'shared', thrown.error)
      else if (inTransaction && failed.size > 0) refuse(participant, 'other', RUNS_AGAIN)
      else {
        // In a transaction, a send may still fail because of what the handler did for another job.
        if (inTransaction) participant.cause = 'shared'
        participant.handled?.resolve()
      }
    }
  }

  /** The runs that wait for the handler, without those behind a run that has failed on its way there. */
  private withoutBlocked(inTransaction: boolean): Participant[] {
    const all = [...this.participants.values()]
    const hasFailed = ({ outcome }: Participant): boolean => outcome !== undefined && !isSuccess(outcome)
    const blocksAll = this.signal.aborted || (inTransaction && all.some(hasFailed))
    const blockedKeys = new Set<string | undefined>()
    return all.filter((participant) => {
      const { key } = participant.job.message
      if (this.ordered && hasFailed(participant)) blockedKeys.add(key)
      if (participant.outcome !== undefined) return false
      if (!blocksAll && !blockedKeys.has(key)) return true
      refuse(participant, 'other', RUNS_AGAIN)
      return false
    })
  }
}

/** Fails a run in a way that its middleware cannot turn into a success. */
function refuse(participant: Participant, cause: Result['cause'], error: unknown): void {
  const { entry, handled } = participant
  if (entry === undefined || handled === undefined) return
  participant.cause = cause
  void entry.run.require(handled.promise)
  handled.reject(error)
}
