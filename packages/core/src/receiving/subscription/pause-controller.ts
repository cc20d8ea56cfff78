import { deferred, lifetime, unlessAborted } from '../../support/async.js'
import type { SubscriptionControl } from '../types.js'

/** Holds whether the user has paused a subscription. It exists before the bus starts, and after it stops. */
export class PauseController {
  private unpaused = lifetime()
  private changed = deferred()
  private consuming = false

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
        while (this.paused && this.consuming) await this.changed.promise
      },
    }
  }

  /** Rejects if `signal` aborts first. */
  async untilResumed(signal: AbortSignal): Promise<void> {
    while (this.paused) await unlessAborted(this.changed.promise, signal)
  }

  /** Call before the subscription takes messages. Returns a signal that aborts at a pause. */
  beginConsuming(): AbortSignal {
    this.consuming = true
    return this.unpaused.signal
  }

  /** Call when the subscription holds no delivery any more, which resolves `drained()`. */
  endConsuming(): void {
    this.consuming = false
    this.notify()
  }

  private notify(): void {
    this.changed.resolve()
    this.changed = deferred()
  }
}
