import type { Inbox } from '../../storage/idempotency.js'
import type { Transaction } from '../../storage/store.js'
import type { Clock } from '../../support/clock.js'
import { hasCode } from '../../support/errors.js'
import type { InFlightDeliveries } from '../deliveries/in-flight.js'
import type { Job } from '../deliveries/job.js'
import { claimedIdOf } from '../execution/idempotency.js'
import { isSuccess, type Outcome } from '../execution/outcome.js'
import type { Runner } from '../execution/runner.js'
import type { PoisonMessageDetector } from '../poison/poison-message-detector.js'
import type { Registration } from '../subscription/registration.js'
import type { BatchHandlerCaller } from './handler.js'
import { InterruptedSplits } from './interrupted-splits.js'
import { JointRun, type Result } from './joint-run.js'
import type { Member } from './member.js'

const ROLL_BACK = new Error('A run of the batch did not succeed')
const DUPLICATE: Result = { outcome: { kind: 'duplicate' }, cause: 'own' }
const NOT_COUNTED: Result = { outcome: { kind: 'postponed' }, cause: 'other' }

/** What runs a subscription's batches. */
export interface BatchParts {
  readonly runner: Runner
  readonly caller: BatchHandlerCaller
  readonly poison: PoisonMessageDetector
  readonly inFlight: InFlightDeliveries
  readonly clock: Clock
  /** With `effectively-once`. */
  readonly inbox: Inbox<Transaction> | undefined
}

/** Runs a batch, and then parts of it, until each member has an outcome that is its own. */
export class BatchRunner {
  private readonly ordered: boolean
  private readonly splits = new InterruptedSplits()

  constructor(
    private readonly registration: Registration,
    private readonly parts: BatchParts,
  ) {
    this.ordered = registration.route.channel.ordered
  }

  /** Whether a job may share a batch. Any other runs as a batch of one, or becomes a dead letter without running. */
  accepts(job: Job): boolean {
    const { delivery, dedupe } = this.registration
    const needsId = delivery === 'effectively-once' || dedupe !== undefined
    if (!job.active || job.handler !== 'batch' || job.defect !== undefined || (needsId && !job.hasStableId))
      return false
    return delivery === 'at-most-once' || !this.parts.poison.isCandidate(job)
  }

  /** Never rejects. The groups run one after another, which keeps each key's order. */
  async run(members: readonly Member[]): Promise<void> {
    const groups = this.splits.resume(members)
    for (let group = groups.shift(); group !== undefined; group = groups.shift()) {
      const inactive = group.filter(({ job }) => !job.active)
      if (group !== members) this.splits.remember(inactive, group.length)
      for (const member of inactive) member.conclude(undefined)
      const left = group.filter(({ concluded }) => !concluded)
      if (left[0] === undefined) continue
      let results: readonly (Result | undefined)[] = left.map(() => NOT_COUNTED)
      await this.parts.poison.run(left[0].job, async () => {
        results = await this.attempt(left.map(({ job }) => job))
        return { kind: 'postponed' }
      })
      groups.unshift(...this.conclude(left, results))
    }
  }

  /** `undefined` for a job that did not run and goes back to the broker. */
  private async attempt(jobs: readonly Job[]): Promise<(Result | undefined)[]> {
    const { runner, caller, inbox, clock } = this.parts
    const joint = new JointRun(runner, caller, this.ordered, clock)
    if (this.registration.delivery === 'at-most-once') return this.afterAcknowledging(jobs, joint)
    if (jobs.some(({ active }) => !active)) return jobs.map(() => NOT_COUNTED)
    const [first] = jobs as [Job]
    if (jobs.length === 1) return [{ outcome: await runner.run(first), cause: 'own' }]
    return inbox === undefined ? joint.run(jobs, undefined) : this.inTransaction(jobs, joint, inbox)
  }

  /** No message may run twice, so a failure of the whole batch is that of each message. */
  private async afterAcknowledging(jobs: readonly Job[], joint: JointRun): Promise<(Result | undefined)[]> {
    const acknowledge = (job: Job): Promise<boolean> =>
      new Promise((resolve) => this.parts.inFlight.acknowledge(job, resolve))
    const confirmed = await Promise.all(jobs.map(acknowledge))
    const runs = jobs.map((job, index) => confirmed[index] === true && !job.lost)
    const results = await joint.run(
      jobs.filter((_, index) => runs[index]),
      undefined,
    )
    return spread(runs, results, undefined).map((result) => result && { ...result, cause: 'own' })
  }

  private async inTransaction(jobs: readonly Job[], joint: JointRun, inbox: Inbox<Transaction>): Promise<Result[]> {
    const { subscription, timeoutMs, graceMs } = this.registration
    const { cancelSignal } = jobs[0] as Job
    const claim = {
      subscription: subscription.name,
      limitMs: timeoutMs + graceMs,
      cancelSignal,
      interrupted: joint.signal,
    }
    const all = (outcome: Outcome, cause: Result['cause']): Result[] => jobs.map(() => ({ outcome, cause }))
    let handled: Promise<Result[]> | undefined
    try {
      await inbox.onceEach(claim, jobs.map(claimedIdOf), async (tx, isNew) => {
        if (jobs.some(({ active }) => !active)) throw ROLL_BACK
        const fresh = jobs.filter((_, index) => isNew[index])
        handled = joint.run(fresh, tx).then((results) => spread(isNew, results, DUPLICATE))
        if (!(await handled).every(({ outcome }) => isSuccess(outcome))) throw ROLL_BACK
      })
      const results = await handled
      return results?.map(({ outcome }) => ({ outcome, cause: 'own' })) ?? all({ kind: 'postponed' }, 'own')
    } catch (error) {
      // The store rejects as soon as a run is interrupted, but the keys must stay blocked until the handler has settled.
      const results = await handled
      if (hasCode(error, 'STORE_UNAVAILABLE')) return all({ kind: 'postponed', error }, 'own')
      if (results === undefined) return jobs.map(() => NOT_COUNTED)
      if (results.every(({ outcome }) => isSuccess(outcome))) return all({ kind: 'failed', error }, 'shared')
      // A duplicate does not count either, since its first copy may be among those that were rolled back.
      return results.map((result) => (isSuccess(result.outcome) ? NOT_COUNTED : result))
    }
  }

  /** Concludes the members whose outcome is their own, and returns the groups in which the others run again. */
  private conclude(members: readonly Member[], results: readonly (Result | undefined)[]): Member[][] {
    const again = new Set<Member>()
    const behindRerun = new Set<Member | undefined>()
    for (const [index, member] of members.entries()) {
      const result = results[index]
      const runsAgain =
        result !== undefined && (result.cause !== 'own' || (behindRerun.has(member) && isSuccess(result.outcome)))
      if (runsAgain || behindRerun.has(member)) behindRerun.add(member.next)
      if (runsAgain) again.add(member)
      else member.conclude(result?.outcome)
    }
    const left = [...again].filter(({ concluded }) => !concluded)
    const shared = results.flatMap((result) => (result?.cause === 'shared' ? result.outcome : []))
    if (shared.length === 0) return [left]
    // To halve a batch that has timed out could take a whole time limit at each step.
    if (shared.some((outcome) => outcome.kind === 'failed' && hasCode(outcome.error, 'HANDLER_TIMEOUT'))) {
      return left.map((member) => [member])
    }
    const half = Math.ceil(left.length / 2)
    return [left.slice(0, half), left.slice(half)]
  }
}

/** Puts `values` in the places that are `true`, and `other` in the rest. */
function spread<T>(places: readonly boolean[], values: readonly T[], other: T): T[] {
  let next = 0
  return places.map((isTaken) => (isTaken ? (values[next++] as T) : other))
}
