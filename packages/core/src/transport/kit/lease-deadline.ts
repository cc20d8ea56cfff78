import type { Clock } from '../../support/clock.js'

/** Options of a {@link LeaseDeadline}. */
export interface LeaseDeadlineOptions {
  readonly clock: Clock
  /** Called once, when the deadline has passed. Abort the deliveries' `lease` here. */
  readonly onExpired: () => void
  /** The first deadline. Default: there is none before the first `extend`. */
  readonly until?: number
  /** Its abort does what `stop` does. */
  readonly signal?: AbortSignal
  /** While it returns false nothing can be lost, so the deadline passes with no effect. Default: always true. */
  readonly isHolding?: () => boolean
}

/**
 * The time until which the broker is known to give a consumer's messages to nobody else. Times are those of
 * `clock.monotonic()`. Count a lease from when its request was sent, so that it ends here before it does on the broker.
 */
export class LeaseDeadline {
  private deadline: number | undefined
  private expired = false
  private stopped: boolean
  private cancelTimer: (() => void) | undefined

  constructor(private readonly options: LeaseDeadlineOptions) {
    this.deadline = options.until
    this.stopped = options.signal?.aborted ?? false
    options.signal?.addEventListener('abort', this.stop)
    this.setTimer()
  }

  /** The deadline. `Infinity` while there is none. */
  get until(): number {
    return this.deadline ?? Infinity
  }

  /**
   * Whether the lease holds. Call it before delivering or acknowledging: after the process has stalled, other code runs
   * before the timer does. Once false, it stays false.
   */
  check(): boolean {
    const { clock, isHolding, onExpired } = this.options
    if (this.expired || clock.monotonic() < this.until || isHolding?.() === false) return !this.expired
    this.expired = true
    const wasStopped = this.stopped
    this.stop()
    if (!wasStopped) onExpired()
    return false
  }

  /** Moves the deadline later, never earlier. A renewal that is confirmed after the deadline does not revive the lease. */
  extend(until: number): void {
    if (!this.check() || until <= (this.deadline ?? -Infinity)) return
    this.deadline = until
    this.setTimer()
  }

  /** Moves the deadline earlier, never later. For a renewal that may replace the lease with a shorter one. */
  shorten(until: number): void {
    if (until >= this.until) return
    this.deadline = until
    this.setTimer()
  }

  /** Ends the timer. `onExpired` is not called afterwards, but `check` still reads the clock. */
  readonly stop = (): void => {
    this.stopped = true
    this.cancelTimer?.()
    this.options.signal?.removeEventListener('abort', this.stop)
  }

  private setTimer(): void {
    this.cancelTimer?.()
    if (this.stopped || this.until === Infinity) return
    const { clock } = this.options
    this.cancelTimer = clock.after(Math.ceil(this.until - clock.monotonic()), () => {
      // Node's timers can fire a little early.
      if (clock.monotonic() < this.until) this.setTimer()
      else this.check()
    })
  }
}
