import { keepsCopies } from '../../contracts/channel.js'
import type { Link } from '../../routing/link.js'
import type { Runtime } from '../../runtime/runtime.js'
import { unlessAborted } from '../../support/async.js'
import { sleep } from '../../support/clock.js'
import { redactError } from '../../support/logger.js'
import type { Job } from '../deliveries/job.js'
import type { BeforeHandler, Outcome } from '../execution/outcome.js'
import type { Registration } from '../subscription/registration.js'
import { CrashLog, type Isolation, type RunRecord } from './crash-log.js'
import { Isolator, type IsolationLocks } from './isolator.js'
import { StallDetector } from './stall-detector.js'

/** One redelivery is routine: a clean stop gives back all that it had taken ahead. */
const CANDIDATE_REDELIVERIES = 2
/** One death could be a coincidence, such as a machine that failed at that moment. */
const CRASHES_TO_QUARANTINE = 2
/** Longer than any supervisor waits before it restarts a process. */
const CRASH_LOG_RETENTION_MS = 3_600_000

type Attempt = (beforeHandler?: BeforeHandler) => Promise<Outcome | undefined>

/**
 * Finds the message that kills its worker, or blocks it until the lease is lost, which counts as a death too. A broker's
 * delivery count cannot: a death raises it for all that the worker had taken ahead. So the count only makes a message a
 * suspect, whose runs are noted in a journal. Each death isolates it further, and two with nothing else running convict it.
 */
export class PoisonMessageDetector {
  private readonly crashLog: CrashLog
  private readonly isolator: Isolator
  private readonly stalls: StallDetector
  private readonly lostToBlock = new WeakSet<AbortSignal>()
  private readonly quarantined = new WeakMap<Job, readonly RunRecord[]>()

  constructor(
    private readonly registration: Registration,
    private readonly locks: IsolationLocks,
    link: Link,
    private readonly runtime: Runtime,
  ) {
    const keepMs = Math.max(CRASH_LOG_RETENTION_MS, 4 * registration.timeoutMs)
    this.crashLog = new CrashLog(registration.subscription, keepMs, link, runtime.clock)
    this.isolator = new Isolator(registration, locks, runtime)
    this.stalls = new StallDetector(link.transport.timing.leaseMs, runtime)
  }

  /** Calls `attempt` with as much care as the job's past asks for. `undefined`: it did not run. Never rejects. */
  run(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    if (this.registration.delivery === 'at-most-once' || !job.active) return this.locks.handlers.shared(job, attempt)
    const isCandidate =
      ((job.delivery.redeliveries ?? 0) >= CANDIDATE_REDELIVERIES && keepsCopies(this.registration.subscription)) ||
      (this.crashLog.hasBlocks && this.crashLog.ownRuns(job.identity).length > 0)
    return isCandidate
      ? this.runCandidate(job, attempt)
      : this.locks.handlers.shared(job, () => this.runUnlogged(job, attempt))
  }

  /** The job's dead letter is stored. If it was convicted, a redrive starts with a clean record. */
  async clear(job: Job): Promise<void> {
    const records = this.quarantined.get(job)
    if (records !== undefined)
      await this.bestEffort(job, Promise.all(records.map((record) => this.crashLog.end(record))))
  }

  /** Call it at once, while the cause can still be told. */
  leaseLost(lease: AbortSignal): void {
    if (this.stalls.stalled) this.lostToBlock.add(lease)
  }

  /** Called when jobs were recalled or lost their lease. */
  dropInactive(): void {
    this.isolator.dropInactive()
  }

  /** Called at the end of the bus's life. */
  close(): void {
    this.isolator.dropInactive()
    this.stalls.close()
    this.crashLog.close()
  }

  private async runCandidate(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    const others = await this.bestEffort(job, unlessAborted(this.crashLog.otherRuns(job.arrivedAt), job.cancelSignal))
    if (!job.active) return undefined
    const crashes = [...(others?.get(job.identity) ?? []), ...this.crashLog.ownRuns(job.identity)]
    const crashesAlone = crashes.filter(({ isolation }) => isolation === 'alone')
    if (crashesAlone.length >= CRASHES_TO_QUARANTINE) return this.quarantine(job, crashes, crashesAlone)
    if (crashes.length > 0) {
      const fields = { ...job.info, deaths: crashes.length }
      this.runtime.logger.warn(fields, 'A message was running when its worker died or was blocked')
    }
    return this.isolator.run(job, crashes, (isolation) => this.runLogged(job, isolation, attempt))
  }

  /** A run that is no suspect's is noted only if it ends in a block. */
  private async runUnlogged(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    if (!job.active) return undefined
    this.stalls.enter()
    const outcome = await attempt()
    this.stalls.leave()
    if (!this.stalls.stalled && !this.lostToBlock.has(job.delivery.lease)) return outcome
    const checked = this.wasBlocked(job).then((blocked) => {
      if (blocked) this.recordBlock(job, this.crashLog.newRun(job.identity, 'shared'))
    })
    // An acknowledgement may still get through. A retry or dead letter would be stored beside the redelivered message.
    if (outcome?.kind !== 'processed') await checked
    return outcome
  }

  /** A try that never reaches the handler leaves no note, or a store's long outage would flood the journal. */
  private async runLogged(job: Job, isolation: Isolation, attempt: Attempt): Promise<Outcome | undefined> {
    if (!job.active) return undefined
    const record = this.crashLog.newRun(job.identity, isolation)
    const reached = { journal: false, handler: false }
    this.stalls.enter()
    const outcome = await attempt(async () => {
      reached.journal = true
      await this.bestEffort(job, this.crashLog.begin(record))
      reached.handler = job.active
    })
    this.stalls.leave()
    if (reached.handler && (await this.wasBlocked(job))) this.recordBlock(job, record)
    else if (reached.journal) await this.bestEffort(job, this.crashLog.end(record))
    return outcome
  }

  /** A handler can return from a block before the adapter's overdue timer has told that the lease is lost. */
  private async wasBlocked(job: Job): Promise<boolean> {
    if (this.stalls.stalled && !job.lost) await sleep(this.runtime.clock, 0, job.delivery.lease)
    return this.lostToBlock.has(job.delivery.lease)
  }

  private recordBlock(job: Job, record: RunRecord): void {
    this.runtime.logger.warn(job.info, 'The event loop was blocked while a handler ran, and its lease was lost')
    this.crashLog.block(record)
  }

  private quarantine(job: Job, crashes: readonly RunRecord[], crashesAlone: readonly RunRecord[]): Outcome {
    this.quarantined.set(job, crashes)
    const when = `${crashesAlone.length} times while it was the only message being handled`
    // A worker that is still blocked has not said so yet, but an earlier one has.
    if (!crashes.some(({ blocked }) => blocked)) {
      return { kind: 'defective', reason: 'worker-crashed', error: `its worker died ${when}` }
    }
    const fix = 'Move synchronous work to a worker thread, or raise leaseMs'
    const error = `the event loop was blocked until the lease was lost, ${when}. ${fix}`
    return { kind: 'defective', reason: 'worker-blocked', error }
  }

  /** A journal that cannot be used costs the protection, and never holds up a message. */
  private async bestEffort<T>(job: Job, work: Promise<T>): Promise<T | undefined> {
    try {
      return await work
    } catch (err) {
      if (job.active)
        this.runtime.logger.warn(
          { ...job.info, err: redactError(err) },
          'The journal of suspect messages cannot be used',
        )
      return undefined
    }
  }
}
