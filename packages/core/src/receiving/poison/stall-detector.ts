import type { Runtime } from '../../runtime/runtime.js'

/** Caps the span over which lag is summed, since a broker's real lease can be shorter than `leaseMs`. */
const LONGEST_SPAN_MS = 8000
const TICKS_PER_SPAN = 20
/**
 * The share of the span that counts as a stall. It is low, since many short blocks in a row also delay a lease's
 * renewal.
 */
const BLOCKED_SHARE = 0.25

/** Measures event loop lag while handlers run, to tell a lease that was lost to a block from one lost to an outage. */
export class StallDetector {
  private readonly spanMs: number
  private lags: { readonly at: number; readonly ms: number }[] = []
  private running = 0
  /** When the timer should fire. `Infinity` while none is set. */
  private dueAt = Infinity
  private cancel: (() => void) | undefined

  constructor(
    leaseMs: number,
    private readonly runtime: Pick<Runtime, 'clock' | 'harness'>,
  ) {
    this.spanMs = Math.min(leaseMs, LONGEST_SPAN_MS)
  }

  /** Whether the event loop was blocked for `BLOCKED_SHARE` of the last span. */
  get stalled(): boolean {
    const now = this.measure()
    if (this.lags.length === 0) return false
    this.lags = this.lags.filter(({ at }) => now - at <= this.spanMs)
    return this.lags.reduce((sum, { ms }) => sum + ms, 0) >= this.spanMs * BLOCKED_SHARE
  }

  enter(): void {
    this.running++
    // A test's clock jumps past routine timers, which would look like a block.
    if (this.cancel === undefined && this.runtime.harness === undefined) this.setTimer()
  }

  leave(): void {
    this.running--
  }

  close(): void {
    this.cancel?.()
    this.dueAt = Infinity
  }

  private setTimer(): void {
    const { clock } = this.runtime
    const tickMs = this.spanMs / TICKS_PER_SPAN
    this.dueAt = clock.monotonic() + tickMs
    this.cancel = clock.after(tickMs, () => this.tick(), 'routine')
  }

  private tick(): void {
    const now = this.measure()
    this.lags = this.lags.filter(({ at }) => now - at <= this.spanMs)
    this.cancel = undefined
    this.dueAt = Infinity
    if (this.running > 0) this.setTimer()
  }

  /** Reads the clock, because after a block other code runs before the timer does. */
  private measure(): number {
    const now = this.runtime.clock.monotonic()
    // Ignore the usual lateness of a timer, since recording it would cost each run a pass over `lags`.
    if (now - this.dueAt > this.spanMs / TICKS_PER_SPAN / 4) {
      this.lags.push({ at: now, ms: now - this.dueAt })
      this.dueAt = now
    }
    return now
  }
}
