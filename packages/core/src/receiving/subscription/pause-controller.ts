import { deferred, lifetime, unlessAborted } from '../../support/async.js'
import type { SubscriptionControl } from '../types.js'

/** Holds whether the user has paused a subscription. It exists before the bus starts, and after it stops. */
export class PauseController {
  private unpaused = lifetime()
  private changed = deferred()
  private readonly consumers = new Set<object>()

  get paused(): boolean {
    return this.unpaused.signal.aborted
  }

  /** What `handle` and `subscribe` return. */
  control(): SubscriptionControl {
    const paused = (): boolean => this.paused
    return {
      get paused() {
        return paused()
      },
      pause: () => this.unpaused.abort(),
      resume: () => {
        if (!this.paused) return
        this.unpaused = lifetime()
        this.notify()
      },
      drained: async () => {
        while (this.paused && this.consumers.size > 0) await this.changed.promise
      },
    }
  }

  /** Rejects if `signal` aborts first. */
  async untilResumed(signal: AbortSignal): Promise<void> {
    while (this.paused) await unlessAborted(this.changed.promise, signal)
  }

  /** Call before a consumer of the subscription takes messages. Returns a signal that aborts at a pause. */
  beginConsuming(consumer: object): AbortSignal {
    this.consumers.add(consumer)
    return this.unpaused.signal
  }

  /** Call when the consumer holds no delivery any more. The last one's call resolves `drained()`. */
  endConsuming(consumer: object): void {
    this.consumers.delete(consumer)
    this.notify()
  }

  private notify(): void {
    this.changed.resolve()
    this.changed = deferred()
  }
}
