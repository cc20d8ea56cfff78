import { titleOf, type Subscription } from '../../contracts/channel.js'
import type { Runtime } from '../../runtime/runtime.js'
import { lifetime } from '../../support/async.js'
import type { WaitKind } from '../../support/clock.js'
import { Window } from '../../transport/kit/window.js'
import type { Delivery } from '../../transport/spi/consumer.js'
import type { DeadLetterReason, Message } from '../../transport/spi/message.js'
import type { Disposition, Job } from '../deliveries/job.js'
import { DependencyBackoff } from '../flow-control/dependency-backoff.js'
import { withoutRetryMetadata, type RetryAndDeadLetterWriter } from './writer.js'

const MAX_WAITING = { messages: 100_000, bytes: 64 * 1024 * 1024 }
const RESUME_POLL_MS = 250

/** The pipeline that gets a retry when it is due. */
interface RetryTarget {
  readonly open: boolean
  receive(delivery: Delivery): void
}

/**
 * Holds retries in memory, and only reports a message that fails for good. It serves broadcast and transient
 * subscriptions, whose messages end with their process anyway.
 */
export class InProcessWriter implements RetryAndDeadLetterWriter {
  private readonly waiting = new Window(MAX_WAITING)
  private readonly timers = new Set<() => void>()
  private readonly life = lifetime()
  private readonly backoff: DependencyBackoff
  /** Retries that are due, and that a paused subscription has released. */
  private readonly released: Message[] = []

  constructor(
    subscription: Subscription,
    private readonly target: () => RetryTarget,
    private readonly runtime: Runtime,
  ) {
    this.backoff = new DependencyBackoff(`Holding the waiting messages of ${titleOf(subscription)}`, runtime)
  }

  async defer(job: Job, failedRuns: number, dueAt: number): Promise<Disposition> {
    // A retry that fails again is already counted in `waiting`, so to wait for room would deadlock.
    const fits = (): boolean => job.delivery.lease === this.life.signal || this.waiting.room > 0
    while (!fits() && job.active) await this.backoff.wait(job, 'too many are waiting in this process')
    this.backoff.clear(job)
    if (job.lost || !fits()) return 'release'
    // Copy the body, since it may be a view that keeps the buffer of a whole fetch alive.
    const copy = { ...withoutRetryMetadata(job.message), failedRuns, dueAt, body: Uint8Array.from(job.message.body) }
    this.waiting.enter(copy.body.length)
    this.after(dueAt - this.runtime.clock.now(), () => this.redeliver(copy))
    return 'ack'
  }

  deadLetter(job: Job, reason: DeadLetterReason, error: unknown): Promise<Disposition> {
    const { logger, events } = this.runtime
    // Dropping a stale message is the purpose of an expiry, so that is not logged as an error.
    logger[reason === 'expired' ? 'debug' : 'error']({ ...job.info, reason, err: error }, 'A message was dropped')
    events.emit('dropped', { ...job.info, reason, error })
    return Promise.resolve('ack')
  }

  close(): void {
    this.life.abort()
    for (const cancel of this.timers) cancel()
  }

  private redeliver(message: Message): void {
    this.target().receive({
      message,
      brokerId: undefined,
      lease: this.life.signal,
      ack: () => {
        this.waiting.leave(message.body.length)
        return Promise.resolve()
      },
      release: () => {
        if (this.released.push(message) === 1) this.redeliverWhenResumed()
      },
    })
  }

  private redeliverWhenResumed(): void {
    const poll = (): void => {
      if (!this.target().open) this.redeliverWhenResumed()
      else for (const message of this.released.splice(0)) this.redeliver(message)
    }
    this.after(RESUME_POLL_MS, poll, 'routine')
  }

  private after(ms: number, act: () => void, kind?: WaitKind): void {
    if (this.life.signal.aborted) return
    const fire = (): void => {
      this.timers.delete(cancel)
      act()
    }
    const cancel = this.runtime.clock.after(ms, fire, kind)
    this.timers.add(cancel)
  }
}
