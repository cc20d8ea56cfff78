import { deferred, ignore, lifetime, type Clock } from '@waybill/core/internal'
import type { Scheduler } from './scheduler.js'

/** One process, from its start to its exit or crash. Its timers and requests pass through here, and so end with it. */
export class SimulatedProcess {
  readonly clock: Clock
  private tasks = 0
  private readonly controller = lifetime()
  private readonly timers = new Set<() => void>()
  private frozenUntil = 0
  private freeze: { operations: number; readonly trigger: () => void } | undefined
  private crash: { operations: number; readonly trigger: () => void } | undefined

  constructor(
    readonly name: string,
    readonly restarted: boolean,
    private readonly scheduler: Scheduler,
    jitter: () => number,
  ) {
    const { clock } = scheduler
    this.clock = {
      now: () => clock.now(),
      monotonic: () => clock.monotonic(),
      after: (ms, callback) => this.after(ms, callback),
      get jitter() {
        return jitter()
      },
    }
  }

  get ended(): AbortSignal {
    return this.controller.signal
  }

  get alive(): boolean {
    return !this.ended.aborted
  }

  /** Whether it is frozen, a step or a handler is under way, or a crash is to come. */
  get busy(): boolean {
    return this.tasks > 0 || this.crash !== undefined || this.clock.now() <= this.frozenUntil
  }

  /** Never resolves if the process dies first. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve))
  }

  /** A request or an answer on its way between the process and a server. Never resolves if the process dies first. */
  transit(ms: number): Promise<void> {
    if (this.freeze !== undefined && --this.freeze.operations === 0) this.freeze.trigger()
    if (this.crash !== undefined && --this.crash.operations === 0) {
      // Crash from a timer, so that no other code is in the middle of a call.
      this.after(0, this.crash.trigger)
      return deferred().promise
    }
    return this.sleep(ms)
  }

  /** Calls `trigger` at the nth transit from now, or after `latestMs`. */
  crashAt(operations: number, latestMs: number, trigger: () => void): void {
    if (this.crash !== undefined) return
    this.crash = { operations, trigger }
    this.after(latestMs, trigger)
  }

  /** From the nth transit from now, no timer of the process fires for `ms`. */
  freezeAt(operations: number, ms: number, began: () => void): void {
    const trigger = (): void => {
      this.frozenUntil = Math.max(this.frozenUntil, this.clock.now() + ms)
      began()
    }
    this.freeze = { operations, trigger }
  }

  async task<T>(work: () => Promise<T>): Promise<T> {
    this.tasks++
    try {
      return await work()
    } finally {
      this.tasks--
    }
  }

  end(): void {
    for (const cancel of this.timers) cancel()
    this.controller.abort(new Error(`${this.name} has ended`))
  }

  private after(ms: number, callback: () => void): () => void {
    if (!this.alive) return ignore
    const cancel = (): void => {
      this.timers.delete(cancel)
      cancelTimer()
    }
    const fire = (): void => {
      const frozenMs = this.frozenUntil - this.clock.now()
      if (frozenMs > 0) cancelTimer = this.scheduler.clock.after(frozenMs, fire)
      else {
        cancel()
        callback()
      }
    }
    let cancelTimer = this.scheduler.clock.after(ms, fire)
    this.timers.add(cancel)
    return cancel
  }
}
