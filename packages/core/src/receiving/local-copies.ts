import { titleOf, type Subscription } from '../contracts/channel.js'
import type { Runtime } from '../runtime/runtime.js'
import { lifetime } from '../support/async.js'
import type { WaitKind } from '../support/clock.js'
import type { Delivery } from '../transport/spi/consumer.js'
import type { DeadLetterReason, Message } from '../transport/spi/message.js'
import { Window } from '../transport/kit/window.js'
import { pristine, type Copies } from './copies.js'
import { HoldUp } from './hold-up.js'
import type { Job } from './job.js'

const MOST_WAITING = { messages: 100_000, bytes: 64 * 1024 * 1024 }
const OFFER_AGAIN_MS = 250

/** Where a copy goes when it is due. */
interface Inlet {
  readonly open: boolean
  add(delivery: Delivery): void
}

/**
 * For a broadcast or transient subscription, whose messages end with its process anyway: a copy waits in memory, and
 * one that fails for good is only reported.
 */
export class LocalCopies implements Copies {
  private readonly waiting = new Window(MOST_WAITING)
  private readonly timers = new Set<() => void>()
  private readonly life = lifetime()
  private readonly holdUp: HoldUp
  /** Due, but given back by a subscription that is paused. */
  private readonly returned: Message[] = []

  constructor(
    subscription: Subscription,
    private readonly inlet: () => Inlet,
    private readonly runtime: Runtime,
  ) {
    this.holdUp = new HoldUp(`Holding the waiting messages of ${titleOf(subscription)}`, runtime)
  }

  async defer(job: Job, failedRuns: number, dueAt: number): Promise<boolean> {
    // A copy that fails again only takes its own place. To wait for room, it would wait for itself.
    const fits = (): boolean => job.delivery.lease === this.life.signal || this.waiting.room > 0
    while (!fits() && job.active) await this.holdUp.wait(job, 'too many are waiting in this process')
    this.holdUp.clear(job)
    if (job.lost || !fits()) return false
    // The body may be a view that keeps a whole fetch alive.
    const copy = { ...pristine(job.message), failedRuns, dueAt, body: Uint8Array.from(job.message.body) }
    this.waiting.enter(copy.body.length)
    this.after(dueAt - this.runtime.clock.now(), () => this.offer(copy))
    return true
  }

  deadLetter(job: Job, reason: DeadLetterReason, error: unknown): Promise<boolean> {
    const { logger, events } = this.runtime
    // To let stale quotes go is what an expiry is for.
    logger[reason === 'expired' ? 'debug' : 'error']({ ...job.info, reason, err: error }, 'A message was dropped')
    events.emit('dropped', { ...job.info, reason, error })
    return Promise.resolve(true)
  }

  close(): void {
    this.life.abort()
    for (const cancel of this.timers) cancel()
  }

  private offer(message: Message): void {
    this.inlet().add({
      message,
      brokerId: undefined,
      lease: this.life.signal,
      ack: () => {
        this.waiting.leave(message.body.length)
        return Promise.resolve()
      },
      release: () => {
        if (this.returned.push(message) === 1) this.offerAgain()
      },
    })
  }

  private offerAgain(): void {
    const look = (): void => {
      if (!this.inlet().open) this.offerAgain()
      else for (const message of this.returned.splice(0)) this.offer(message)
    }
    this.after(OFFER_AGAIN_MS, look, 'routine')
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
