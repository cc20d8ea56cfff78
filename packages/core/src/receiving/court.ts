import { keepsCopies } from '../contracts/channel.js'
import type { Link } from '../runtime/link.js'
import type { Runtime } from '../runtime/runtime.js'
import { unlessAborted } from '../support/async.js'
import { sleep } from '../support/clock.js'
import { redactError } from '../support/logger.js'
import type { Floor } from './floor.js'
import { Isolator } from './isolator.js'
import type { Job } from './job.js'
import { Journal, type Isolation, type Trial } from './journal.js'
import type { Outcome } from './outcome.js'
import type { Registration } from './registration.js'
import { StallDetector } from './stall-detector.js'

/** One redelivery is routine: a clean stop gives back all that it had taken ahead. */
const SUSPECT_REDELIVERIES = 2
/** One death could be a coincidence, such as a machine that failed at that moment. */
const DEATHS_TO_CONVICT = 2
/** Longer than any supervisor waits before it restarts a process. */
const KEEP_NOTES_MS = 3_600_000

/** Awaits `entering`, if given, once the run is past its inbox or dedupe. */
type Attempt = (entering?: () => Promise<void>) => Promise<Outcome | undefined>

/**
 * Finds the message that kills its worker, or blocks it until the lease is lost, which counts as a death too. A broker's
 * delivery count cannot: a death raises it for all that the worker had taken ahead. So the count only makes a message a
 * suspect, whose runs are noted in a journal. Each death isolates it further, and two with nothing else running convict it.
 */
export class Court {
  private readonly journal: Journal
  private readonly isolator: Isolator
  private readonly detector: StallDetector
  private readonly lostToBlock = new WeakSet<AbortSignal>()
  private readonly convicted = new WeakMap<Job, readonly Trial[]>()

  constructor(
    private readonly registration: Registration,
    private readonly floor: Floor,
    link: Link,
    private readonly runtime: Runtime,
  ) {
    const keepMs = Math.max(KEEP_NOTES_MS, 4 * registration.timeoutMs)
    this.journal = new Journal(registration.subscription, keepMs, link, runtime.clock)
    this.isolator = new Isolator(registration, floor, runtime)
    this.detector = new StallDetector(runtime)
  }

  /** Calls `attempt` with as much care as the job's past asks for. `undefined`: it did not run. Never rejects. */
  run(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    if (this.registration.delivery === 'at-most-once' || !job.active) return this.floor.share(job, attempt)
    const suspect =
      ((job.delivery.redeliveries ?? 0) >= SUSPECT_REDELIVERIES && keepsCopies(this.registration.subscription)) ||
      (this.journal.hasBlocks && this.journal.ownTrials(job.identity).length > 0)
    return suspect ? this.examine(job, attempt) : this.floor.share(job, () => this.watched(job, attempt))
  }

  /** The job's dead letter is stored. If it was convicted, a redrive starts with a clean record. */
  async clear(job: Job): Promise<void> {
    const trials = this.convicted.get(job)
    if (trials !== undefined) await this.orNothing(job, Promise.all(trials.map((trial) => this.journal.end(trial))))
  }

  /** Call it at once, while the cause can still be told. */
  leaseLost(lease: AbortSignal): void {
    if (this.detector.stalled) this.lostToBlock.add(lease)
  }

  /** Called when jobs were recalled or lost their lease. */
  sweep(): void {
    this.isolator.sweep()
  }

  /** Called at the end of the bus's life. */
  close(): void {
    this.isolator.sweep()
    this.detector.close()
    this.journal.close()
  }

  private async examine(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    const others = await this.orNothing(job, unlessAborted(this.journal.otherTrials(job.arrivedAt), job.cancelSignal))
    if (!job.active) return undefined
    const deaths = [...(others?.get(job.identity) ?? []), ...this.journal.ownTrials(job.identity)]
    const proof = deaths.filter(({ isolation }) => isolation === 'alone')
    if (proof.length >= DEATHS_TO_CONVICT) return this.convict(job, deaths, proof)
    if (deaths.length > 0) {
      const fields = { ...job.info, deaths: deaths.length }
      this.runtime.logger.warn(fields, 'A message was running when its worker died or was blocked')
    }
    return this.isolator.run(job, deaths, (isolation) => this.noted(job, isolation, attempt))
  }

  /** A run that is no suspect's is noted only if it ends in a block. */
  private async watched(job: Job, attempt: Attempt): Promise<Outcome | undefined> {
    if (!job.active) return undefined
    this.detector.enter()
    const outcome = await attempt()
    this.detector.leave()
    if (!this.detector.stalled && !this.lostToBlock.has(job.delivery.lease)) return outcome
    const judged = this.wasBlocked(job).then((blocked) => {
      if (blocked) this.block(job, this.journal.newTrial(job.identity, 'shared'))
    })
    // An acknowledgement may still get through. A retry or dead letter would be stored beside the redelivered message.
    if (outcome?.kind !== 'processed') await judged
    return outcome
  }

  /** A try that never reaches the handler leaves no note, or a store's long outage would flood the journal. */
  private async noted(job: Job, isolation: Isolation, attempt: Attempt): Promise<Outcome | undefined> {
    if (!job.active) return undefined
    const trial = this.journal.newTrial(job.identity, isolation)
    const reached = { journal: false, handler: false }
    this.detector.enter()
    const outcome = await attempt(async () => {
      reached.journal = true
      await this.orNothing(job, this.journal.begin(trial))
      reached.handler = job.active
    })
    this.detector.leave()
    if (reached.handler && (await this.wasBlocked(job))) this.block(job, trial)
    else if (reached.journal) await this.orNothing(job, this.journal.end(trial))
    return outcome
  }

  /** A handler can return from a block before the adapter's overdue timer has told that the lease is lost. */
  private async wasBlocked(job: Job): Promise<boolean> {
    if (this.detector.stalled && !job.lost) await sleep(this.runtime.clock, 0, job.delivery.lease)
    return this.lostToBlock.has(job.delivery.lease)
  }

  private block(job: Job, trial: Trial): void {
    this.runtime.logger.warn(job.info, 'The event loop was blocked while a handler ran, and its lease was lost')
    this.journal.block(trial)
  }

  private convict(job: Job, deaths: readonly Trial[], proof: readonly Trial[]): Outcome {
    this.convicted.set(job, deaths)
    const when = `${proof.length} times while it was the only message being handled`
    // A worker that is still blocked has not said so yet, but an earlier one has.
    if (!deaths.some(({ blocked }) => blocked)) {
      return { kind: 'defective', reason: 'worker-crashed', error: `its worker died ${when}` }
    }
    const fix = 'Move synchronous work to a worker thread, or raise leaseMs'
    const error = `the event loop was blocked until the lease was lost, ${when}. ${fix}`
    return { kind: 'defective', reason: 'worker-blocked', error }
  }

  /** A journal that cannot be used costs the protection, and never holds up a message. */
  private async orNothing<T>(job: Job, work: Promise<T>): Promise<T | undefined> {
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
