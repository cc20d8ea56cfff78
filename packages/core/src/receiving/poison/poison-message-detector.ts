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

/**
 * The redeliveries that make a message a candidate. One is routine, since a clean stop releases all prefetched
 * messages.
 */
const CANDIDATE_REDELIVERIES = 2
/** One crash could be a coincidence, such as a machine that failed at that moment. */
const CRASHES_TO_QUARANTINE = 2
/** Longer than any supervisor waits before it restarts a crashed process. */
const CRASH_LOG_RETENTION_MS = 3_600_000

type Attempt = (beforeHandler?: BeforeHandler) => Promise<Outcome | undefined>

/**
 * Finds a poison message: one that kills its worker, or blocks the event loop until the lease is lost. Both count as a
 * crash. The broker's delivery count cannot tell, since a crash raises it for every prefetched message. So the count
 * only makes a message a candidate, whose runs are recorded in the crash log. Each crash isolates a candidate further,
 * and two crashes with nothing else running make it a dead letter.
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

  /** Calls `attempt` in the isolation that the job's past crashes ask for. `undefined`: it did not run. Never rejects. */
  run(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    if (this.registration.delivery === 'at-most-once' || !job.active) return this.locks.handlers.shared(job, attempt)
    return this.isCandidate(job)
      ? this.runCandidate(job, attempt)
      : this.locks.handlers.shared(job, () => this.runUnlogged(job, attempt))
  }

  /**
   * What `run` does before the attempt of an ordinary job, for a caller that spares itself `run`'s promises. If it
   * returns true, make the attempt and call `leave`. Otherwise call `run`.
   */
  tryEnter(job: Job): boolean {
    const isOrdinary = this.registration.delivery !== 'at-most-once' && job.active && !this.isCandidate(job)
    if (!isOrdinary || !this.locks.handlers.tryShared()) return false
    this.stalls.enter()
    return true
  }

  /** The outcome may be acted on once the result, if there is one, has resolved. */
  leave(job: Job, outcome: Outcome | undefined): Promise<void> | undefined {
    const { releaseShared } = this.locks.handlers
    const checking = this.afterUnlogged(job, outcome)
    if (checking === undefined) releaseShared()
    return checking?.finally(releaseShared)
  }

  /** Whether the job's runs are recorded in the crash log. Such a job shares no batch. */
  isCandidate(job: Job): boolean {
    return (
      ((job.delivery.redeliveries ?? 0) >= CANDIDATE_REDELIVERIES && keepsCopies(this.registration.subscription)) ||
      (this.crashLog.hasBlocks && this.crashLog.ownRuns(job.identity).length > 0)
    )
  }

  /** Call when the job's dead letter is stored. It ends a poison message's open runs, so that a redrive starts afresh. */
  async clear(job: Job): Promise<void> {
    const records = this.quarantined.get(job)
    if (records !== undefined)
      await this.bestEffort(job, Promise.all(records.map((record) => this.crashLog.end(record))))
  }

  /** Call as soon as the lease is lost, while the stall detector can still tell whether a block caused that. */
  leaseLost(lease: AbortSignal): void {
    if (this.stalls.stalled) this.lostToBlock.add(lease)
  }

  /** Called when jobs were recalled or lost their lease. */
  dropInactive(): void {
    this.isolator.dropInactive()
  }

  /** Called when the bus stops. */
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

  /**
   * The run of a message that is no candidate enters the crash log only if it blocks the event loop and loses its
   * lease.
   */
  private async runUnlogged(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    if (!job.active) return undefined
    this.stalls.enter()
    const outcome = await attempt()
    await this.afterUnlogged(job, outcome)
    return outcome
  }

  private afterUnlogged(job: Job, outcome: Outcome | undefined): Promise<void> | undefined {
    this.stalls.leave()
    if (!this.stalls.stalled && !this.lostToBlock.has(job.delivery.lease)) return undefined
    const checked = this.recordIfBlocked(job)
    // After a success, acknowledge at once, since that may still get through. After a failure, first find out whether
    // the lease is lost: a retry or dead letter would otherwise be stored beside the redelivered message.
    return outcome?.kind === 'processed' ? undefined : checked
  }

  private async recordIfBlocked(job: Job): Promise<void> {
    if (await this.wasBlocked(job)) this.recordBlock(job, this.crashLog.newRun(job.identity, 'shared'))
  }

  /**
   * Logs the run only once it is past the inbox, since a long outage of the store would otherwise flood the crash log.
   */
  private async runLogged(job: Job, isolation: Isolation, attempt: Attempt): Promise<Outcome | undefined> {
    if (!job.active) return undefined
    const record = this.crashLog.newRun(job.identity, isolation)
    const reached = { crashLog: false, handler: false }
    this.stalls.enter()
    const outcome = await attempt(async () => {
      reached.crashLog = true
      await this.bestEffort(job, this.crashLog.begin(record))
      reached.handler = job.active
    })
    this.stalls.leave()
    if (reached.handler && (await this.wasBlocked(job))) this.recordBlock(job, record)
    else if (reached.crashLog) await this.bestEffort(job, this.crashLog.end(record))
    return outcome
  }

  /**
   * A blocking handler can return before the adapter's overdue timer reports the lost lease, so this lets timers run
   * first.
   */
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
    // A worker that is still blocked has not logged that yet, so one logged block among the crashes is enough.
    if (!crashes.some(({ blocked }) => blocked)) {
      return { kind: 'defective', reason: 'worker-crashed', error: `its worker died ${when}` }
    }
    const fix = 'Move synchronous work to a worker thread, or raise leaseMs'
    const error = `the event loop was blocked until the lease was lost, ${when}. ${fix}`
    return { kind: 'defective', reason: 'worker-blocked', error }
  }

  /** A crash log that cannot be used turns the detection off, and must never hold up a message. */
  private async bestEffort<T>(job: Job, work: Promise<T>): Promise<T | undefined> {
    try {
      return await work
    } catch (err) {
      if (job.active)
        this.runtime.logger.warn(
          { ...job.info, err: redactError(err) },
          'The crash log cannot be used, so poison messages are not detected',
        )
      return undefined
    }
  }
}
