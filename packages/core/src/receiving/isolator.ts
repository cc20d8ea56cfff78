import { titleOf } from '../contracts/channel.js'
import type { Runtime } from '../runtime/runtime.js'
import { unlessAborted, within } from '../support/async.js'
import { Semaphore } from '../support/semaphore.js'
import type { Floor } from './floor.js'
import type { Job } from './job.js'
import type { Isolation, Trial } from './journal.js'
import type { Registration } from './registration.js'

/** After one, two and three deaths, so many times fewer than `concurrency` run together. After that, one. */
const NARROWING = [2, 16, 1024]
/** How long the whole bus waits for running handlers, so that a suspect can be alone. */
const PATIENCE_MS = 30_000

/**
 * Narrows down which message is to blame, from the deaths at which it was running. To have been one of many is no
 * evidence, so at first suspects wait only for each other. The whole bus waits only for one that was singled out.
 */
export class Isolator {
  /** By how many may run together. */
  private readonly groups = new Map<number, Semaphore>()

  constructor(
    private readonly registration: Pick<Registration, 'subscription' | 'concurrency'>,
    private readonly floor: Floor,
    private readonly runtime: Runtime,
  ) {}

  /** Runs `work` in as much isolation as `deaths` ask for. `undefined`: the job became unwanted first. */
  run<T>(job: Job, deaths: readonly Trial[], work: (isolation: Isolation) => Promise<T>): Promise<T | undefined> {
    const beside = (isolation: Isolation): Promise<T | undefined> => this.floor.share(job, () => work(isolation))
    if (deaths.length === 0) return beside('shared')
    if (deaths.some(({ isolation }) => isolation !== 'shared')) return this.alone(job, deaths, work)
    const size = Math.max(1, Math.ceil(this.registration.concurrency / (NARROWING[deaths.length - 1] ?? Infinity)))
    const group = this.groups.get(size) ?? new Semaphore(size)
    this.groups.set(size, group)
    const apart = size === 1 && deaths.length > 1
    return holding(group, group.acquire(job), () => (apart ? this.apart(job, () => beside('apart')) : beside('shared')))
  }

  /** Dismisses those that wait and are no longer wanted. */
  sweep(): void {
    for (const group of this.groups.values()) group.dropInactive()
    this.floor.suspects.dropInactive()
  }

  /** One job of a subscription gets here at a time, so any wait is for another subscription. */
  private apart<T>(job: Job, work: () => Promise<T>): Promise<T | undefined> {
    const { suspects } = this.floor
    const turn = suspects.acquire(job)
    const why = 'It was running when several workers died or were blocked, and waits for another such message'
    return holding(suspects, typeof turn === 'boolean' ? turn : this.reporting(job, why, turn), work)
  }

  private alone<T>(
    job: Job,
    deaths: readonly Trial[],
    work: (isolation: Isolation) => Promise<T>,
  ): Promise<T | undefined> {
    const { clock } = this.runtime
    // Once a run beside slow handlers has proved nothing, another would only cost another worker.
    const patient = deaths.filter(({ isolation }) => isolation === 'apart').length > 1
    const run = this.floor.take(
      job.cancelSignal,
      (vacated) =>
        patient
          ? unlessAborted(vacated, job.cancelSignal)
          : within(vacated, PATIENCE_MS, { clock, signal: job.cancelSignal }),
      (alone) => work(alone ? 'alone' : 'apart'),
    )
    const why = `It was running when ${deaths.length} workers died or were blocked, so it runs alone and all other handlers wait`
    return this.reporting(job, why, run)
  }

  private reporting<T>(job: Job, why: string, wait: Promise<T>): Promise<T> {
    const { health } = this.runtime
    const component = `Isolating message ${job.identity} of ${titleOf(this.registration.subscription)}`
    health.report(component, why)
    return wait.finally(() => health.report(component, undefined))
  }
}

async function holding<T>(
  slots: Semaphore,
  granted: boolean | Promise<boolean>,
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (!(await granted)) return undefined
  return work().finally(() => slots.release())
}
