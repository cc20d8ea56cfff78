import type { Transaction } from '../../storage/store.js'
import { deferred, lifetime, type Deferred } from '../../support/async.js'
import { sleep, type Clock } from '../../support/clock.js'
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
  /**
   * - `absent`: on its way through its middleware.
   * - `waiting`: for the handler.
   * - `passed`, `failed`: as far as is known, since its sends and its middleware may still be under way.
   */
  state: 'absent' | 'waiting' | 'passed' | 'failed'
  entry: Entry | undefined
  /** Settles as the call of a single handler would. */
  readonly handled: Deferred<void>
  cause: Result['cause']
}

const RUNS_AGAIN = new WaybillError('BATCH_FAILED', 'Another message of the batch failed, so this one will run again.')

/** Middleware may hold some runs back until others have finished. So if none arrives for this long, the handler gets those that have. */
const ARRIVAL_GAP_MS = 100

/**
 * Several jobs on their way to a batch handler. Each has a run of its own, with its middleware, sends and time limit.
 * Where a single run would call the handler, these wait for each other.
 */
export class JointRun {
  private readonly interruption = lifetime()
  private readonly allArrived = lifetime()
  private readonly participants = new Map<Job, Participant>()
  private absent = 0

  constructor(
    private readonly runner: Runner,
    private readonly caller: BatchHandlerCaller,
    private readonly ordered: boolean,
    private readonly clock: Clock,
  ) {}

  /** Aborts when any of the runs is interrupted. */
  get signal(): AbortSignal {
    return this.interruption.signal
  }

  /** Resolves to a result for each job, in order. Never rejects. */
  async run(jobs: readonly Job[], tx: Transaction | undefined): Promise<Result[]> {
    const membership: BatchMembership = {
      tx,
      invoke: (run, payload, ctx) => this.join({ run, payload, ctx }),
      onInterrupt: (reason) => this.interruption.abort(reason),
    }
    this.absent = jobs.length
    const results = jobs.map((job) => {
      const participant: Participant = { job, state: 'absent', entry: undefined, handled: deferred(), cause: 'own' }
      this.participants.set(job, participant)
      return this.runner.run(job, undefined, membership).then((outcome) => this.ended(participant, outcome))
    })
    // The handler is called from here, so that it does not run in the async context of one job's middleware.
    void this.serve(tx !== undefined)
    return Promise.all(results)
  }

  private ended(participant: Participant, outcome: Outcome): Result {
    if (participant.state === 'waiting') refuse(participant, 'shared', RUNS_AGAIN)
    this.move(participant, isSuccess(outcome) ? 'passed' : 'failed')
    const wasInterrupted = outcome.kind === 'failed' && this.signal.aborted
    return { outcome, cause: wasInterrupted ? 'shared' : participant.cause }
  }

  /** A middleware that calls `next` again gets the same answer, since the handler is not called for it alone. */
  private join(entry: Entry): Promise<void> {
    const participant = this.participants.get(entry.run.job) as Participant
    if (participant.state === 'absent') {
      participant.entry = entry
      this.move(participant, 'waiting')
    }
    return participant.entry === undefined ? Promise.reject(RUNS_AGAIN) : participant.handled.promise
  }

  private move(participant: Participant, state: Participant['state']): void {
    if (participant.state === 'absent' && --this.absent === 0) this.allArrived.abort(null)
    participant.state = state
  }

  private async serve(inTransaction: boolean): Promise<void> {
    for (let isLast = false; !isLast;) {
      const absentBefore = this.absent
      if (absentBefore > 0) await sleep(this.clock, ARRIVAL_GAP_MS, this.allArrived.signal, 'batch')
      isLast = this.absent === 0
      if (isLast || this.absent === absentBefore) await this.handle(this.takeReady(inTransaction), inTransaction)
    }
  }

  /** The runs that wait for the handler, and for no earlier run of their key. It refuses those behind a failure. */
  private takeReady(inTransaction: boolean): Participant[] {
    const all = [...this.participants.values()]
    const refusesAll = this.signal.aborted || (inTransaction && all.some(({ state }) => state === 'failed'))
    const aheadByKey = new Map<string | undefined, 'absent' | 'failed'>()
    return all.filter((participant) => {
      const { state, job } = participant
      const ahead = aheadByKey.get(job.message.key)
      if (this.ordered && ahead === undefined && (state === 'absent' || state === 'failed'))
        aheadByKey.set(job.message.key, state)
      if (state === 'waiting' && (refusesAll || ahead === 'failed')) refuse(participant, 'other', RUNS_AGAIN)
      return participant.state === 'waiting' && ahead === undefined
    })
  }

  /** In a transaction any failure rolls back all, so the other runs end with an error too. */
  private async handle(ready: readonly Participant[], inTransaction: boolean): Promise<void> {
    if (ready.length === 0) return
    const entries = ready.map(({ entry }) => entry as Entry)
    const { failed, heldBack, thrown } = await this.caller.call(entries, this.signal)
    // After a failed statement every later one fails too, so in a transaction only the first failure is an item's own.
    const [firstFailed] = failed.keys()
    const { aborted, reason } = this.signal as { aborted: boolean; reason: unknown }
    for (const participant of ready.filter(({ state }) => state === 'waiting')) {
      const entry = participant.entry as Entry
      // A handler that saw the signal abort may have returned without doing its work.
      if (aborted) refuse(participant, 'shared', reason)
      else if (heldBack.has(entry)) refuse(participant, 'other', RUNS_AGAIN)
      else if (failed.has(entry) && (!inTransaction || entry === firstFailed)) {
        participant.state = 'failed'
        participant.handled.reject(failed.get(entry))
      } else if (failed.has(entry)) refuse(participant, 'shared', failed.get(entry))
      else if (thrown !== undefined) refuse(participant, 'shared', thrown.error)
      else if (inTransaction && failed.size > 0) refuse(participant, 'other', RUNS_AGAIN)
      else {
        // In a transaction, a send may still fail because of what the handler did for another job.
        if (inTransaction) participant.cause = 'shared'
        participant.state = 'passed'
        participant.handled.resolve()
      }
    }
  }
}

/** Fails a waiting run in a way that its middleware cannot turn into a success. */
function refuse(participant: Participant, cause: Result['cause'], error: unknown): void {
  const { entry, handled } = participant
  participant.state = 'failed'
  participant.cause = cause
  void entry?.run.require(handled.promise)
  handled.reject(error)
}
