import { titleOf } from '../../contracts/channel.js'
import type { Runtime } from '../../runtime/runtime.js'
import { unlessAborted, within } from '../../support/async.js'
import { Semaphore } from '../../support/semaphore.js'
import type { Job } from '../deliveries/job.js'
import type { Registration } from '../subscription/registration.js'
import type { Isolation, RunRecord } from './crash-log.js'
import { ReadWriteLock } from './read-write-lock.js'

/**
 * After one, two and three crashes, `concurrency` is divided by these for candidates. After more, they run one by one.
 */
const CONCURRENCY_DIVISORS = [2, 16, 1024]
/** How long the whole bus waits for running handlers to end, so that a candidate can run alone. */
const EXCLUSIVE_WAIT_MS = 30_000

/** The locks that all subscriptions of a bus share, since a crash takes all their handlers down. */
export interface IsolationLocks {
  /** Every run holds it shared, except that of a message which must run alone. */
  readonly handlers: ReadWriteLock
  /** Candidates that must be told apart take turns here, while all other handlers go on. */
  readonly candidates: Semaphore
}

export function createIsolationLocks(): IsolationLocks {
  return { handlers: new ReadWriteLock(), candidates: new Semaphore(1) }
}

/**
 * Narrows down which message is poison, from the crashes at which each was running. Being one of many running messages
 * is no evidence, so at first candidates wait only for each other. The whole bus waits only for a candidate that has
 * been singled out.
 */
export class Isolator {
  /** One semaphore for each number of candidates that may run together. */
  private readonly semaphores = new Map<number, Semaphore>()

  constructor(
    private readonly registration: Pick<Registration, 'subscription' | 'concurrency'>,
    private readonly locks: IsolationLocks,
    private readonly runtime: Runtime,
  ) {}

  /** Runs `work` in as much isolation as `crashes` ask for. `undefined`: the job became inactive first. */
  run<T>(job: Job, crashes: readonly RunRecord[], work: (isolation: Isolation) => Promise<T>): Promise<T | undefined> {
    const shared = (isolation: Isolation): Promise<T | undefined> =>
      this.locks.handlers.shared(job, () => work(isolation))
    if (crashes.length === 0) return shared('shared')
    if (crashes.some(({ isolation }) => isolation !== 'shared')) return this.alone(job, crashes, work)
    const size = Math.max(
      1,
      Math.ceil(this.registration.concurrency / (CONCURRENCY_DIVISORS[crashes.length - 1] ?? Infinity)),
    )
    const semaphore = this.semaphores.get(size) ?? new Semaphore(size)
    this.semaphores.set(size, semaphore)
    const apart = size === 1 && crashes.length > 1
    return withPermit(semaphore, semaphore.acquire(job), () =>
      apart ? this.apart(job, () => shared('apart')) : shared('shared'),
    )
  }

  /** Ends the waits of jobs that have become inactive. */
  dropInactive(): void {
    for (const semaphore of this.semaphores.values()) semaphore.dropInactive()
    this.locks.candidates.dropInactive()
  }

  /** Only one job of a subscription gets here at a time, so any wait is for another subscription's candidate. */
  private apart<T>(job: Job, work: () => Promise<T>): Promise<T | undefined> {
    const { candidates } = this.locks
    const turn = candidates.acquire(job)
    const why = 'It was running when several workers died or were blocked, and waits for another such message'
    return withPermit(candidates, typeof turn === 'boolean' ? turn : this.reporting(job, why, turn), work)
  }

  private alone<T>(
    job: Job,
    crashes: readonly RunRecord[],
    work: (isolation: Isolation) => Promise<T>,
  ): Promise<T | undefined> {
    const { clock } = this.runtime
    // After a run beside slow handlers has crashed and proved nothing, wait for those handlers without a time limit.
    const waitsForAll = crashes.filter(({ isolation }) => isolation === 'apart').length > 1
    const run = this.locks.handlers.exclusive(
      job.cancelSignal,
      (sharedReleased) =>
        waitsForAll
          ? unlessAborted(sharedReleased, job.cancelSignal)
          : within(sharedReleased, EXCLUSIVE_WAIT_MS, { clock, signal: job.cancelSignal }),
      (alone) => work(alone ? 'alone' : 'apart'),
    )
    const why = `It was running when ${crashes.length} workers died or were blocked, so it runs alone and all other handlers wait`
    return this.reporting(job, why, run)
  }

  private reporting<T>(job: Job, why: string, wait: Promise<T>): Promise<T> {
    const { health } = this.runtime
    const component = `Isolating message ${job.identity} of ${titleOf(this.registration.subscription)}`
    health.report(component, why)
    return wait.finally(() => health.report(component, undefined))
  }
}

async function withPermit<T>(
  semaphore: Semaphore,
  granted: boolean | Promise<boolean>,
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (!(await granted)) return undefined
  return work().finally(() => semaphore.release())
}
