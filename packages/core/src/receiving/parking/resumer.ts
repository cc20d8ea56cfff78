import { titleOf } from '../../contracts/channel.js'
import type { Runtime } from '../../runtime/runtime.js'
import type { ParkedKeys } from '../../storage/parking.js'
import { ignore, lifetime, onAbort, unlessAborted } from '../../support/async.js'
import { sleep } from '../../support/clock.js'
import { repeat } from '../../support/retry.js'
import { letterOf, reportDeadLetter, type RetryAndDeadLetterWriter } from '../failure/writer.js'
import { DependencyBackoff } from '../flow-control/dependency-backoff.js'
import type { Registration } from '../subscription/registration.js'
import type { DeliverySink } from '../subscription/subscriber.js'
import { ResumedPage, UNREAD_PAGE_BYTES, type ParkedDelivery } from './resumed-page.js'

const POLL_MS = 1000
/** Keys that wait for a retry keep their places, so these are as large as an ordered subscription's prefetch. */
const MAX_HELD = { keys: 1024, bytes: 32 * 1024 * 1024 }
const PAGE_MESSAGES = 100

/** Feeds a pipeline with the parked messages of keys whose dead letter was redriven or purged, as a consumer would. */
export class Resumer {
  private readonly stopping = lifetime()
  private readonly closed = lifetime()
  private readonly pages = new Map<ResumedPage, Promise<void>>()
  /** Ends the wait for the next poll. */
  private wake: AbortController | undefined
  private serving: Promise<unknown> | undefined
  private pageEnded = false
  /** Why a page could not be read or given back, until a poll has reported that. */
  private readonly failures: unknown[] = []

  constructor(
    private readonly registration: Registration,
    private readonly store: ParkedKeys,
    private readonly pipeline: DeliverySink,
    private readonly runtime: Runtime,
  ) {}

  get held(): number {
    return this.pipeline.size
  }

  start(): void {
    this.serving ??= this.serve().catch(ignore)
  }

  /** As `Subscriber.stop`. */
  async stop(deadline: AbortSignal, closeDeadline: AbortSignal): Promise<void> {
    this.stopping.abort()
    await unlessAborted(this.pipeline.drain(), deadline).catch(ignore)
    this.pipeline.abort()
    this.closed.abort()
    await unlessAborted(Promise.resolve(this.serving), closeDeadline).catch(ignore)
  }

  /** Polls until a pause, waits for the resume, and so on. Rejects when the bus stops. */
  private async serve(): Promise<never> {
    const { pauseController, subscription } = this.registration
    const { clock, health } = this.runtime
    const report = (error: unknown): void => health.report(`Resuming parked keys of ${titleOf(subscription)}`, error)
    for (;;) {
      await pauseController.untilResumed(this.stopping.signal)
      this.stopping.signal.throwIfAborted()
      const unpaused = lifetime(this.stopping.signal)
      const { signal } = unpaused
      const unlisten = onAbort(pauseController.beginConsuming(this), () => unpaused.abort())
      this.pipeline.reopen()
      onAbort(signal, () => void this.pipeline.drain())
      await repeat(() => this.poll(signal), { clock, signal, report })
      await Promise.all(this.pages.values())
      unlisten()
      report(undefined)
      pauseController.endConsuming(this)
    }
  }

  /** A key is given back after each page, so that one with many messages does not keep others waiting. */
  private async poll(signal: AbortSignal): Promise<void> {
    const { runtime, store } = this
    const { route, batch } = this.registration
    const { leaseMs } = route.transport.timing
    // A test's clock jumps ahead while a handler waits for its retry, and the database's does not.
    const terms = { leaseMs, askedAt: runtime.clock.monotonic(), expires: store.canRenew && !runtime.harness }
    const { room } = this
    this.pageEnded = false
    for (const key of room <= 0 ? [] : await store.take(room, leaseMs)) {
      const page = new ResumedPage(key, terms, this.closed.signal, runtime)
      this.track(
        page,
        page.deliver(Math.max(PAGE_MESSAGES, batch?.size ?? 0), (each) => this.pipeline.receive(each)),
      )
    }
    const wake = (this.wake = lifetime(signal))
    if (!this.hasPageEnded()) await sleep(runtime.clock, POLL_MS, wake.signal, 'routine')
    wake.abort()
    for (const error of this.failures.splice(0)) throw error
  }

  private get room(): number {
    const bytes = [...this.pages.keys()].reduce((sum, page) => sum + page.bytes, 0)
    return Math.min(MAX_HELD.keys - this.pages.size, Math.floor((MAX_HELD.bytes - bytes) / UNREAD_PAGE_BYTES))
  }

  private hasPageEnded(): boolean {
    return this.pageEnded
  }

  /** If a page cannot be read or given back, its key is taken again when the lease has run out. */
  private track(page: ResumedPage, delivered: Promise<void>): void {
    const ended = (): void => {
      this.pages.delete(page)
      this.pageEnded = true
      this.wake?.abort()
    }
    const failed = (error: unknown): void => {
      this.pages.delete(page)
      this.failures.push(error)
    }
    this.pages.set(page, delivered.then(ended, failed))
  }
}

/** The writer of a resumer's pipeline. Its messages are in the store already, and are ordered, so it defers none. */
export function inPlaceWriter({ subscription }: Registration, runtime: Runtime): RetryAndDeadLetterWriter {
  const backoff = new DependencyBackoff(`Parking a resumed key of ${titleOf(subscription)} again`, runtime)
  return {
    defer: () => Promise.resolve('release'),
    async deadLetter(job, reason, error, attempts) {
      const letter = letterOf(job, reason, error, attempts, runtime.clock.now())
      const delivery = job.delivery as ParkedDelivery
      if ((await backoff.until(job, () => delivery.fail(letter))) !== true) return 'release'
      runtime.harness?.parked?.(subscription, letter)
      reportDeadLetter(job, reason, error, runtime)
      return 'ack'
    },
  }
}
