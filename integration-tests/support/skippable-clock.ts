import { ignore, systemClock, type Clock, type Transport } from '@waybill/core/internal'
import { until } from './wait.js'

/** Real time that a test can move ahead. A test can then set a timeout that no slow machine reaches, and still make it expire. */
export class SkippableClock implements Clock {
  private skippedMs = 0
  private readonly timers = new Set<() => void>()

  /** `transport`, whose buses use this clock. */
  on(transport: Transport): Transport {
    return { ...transport, harness: { clock: this, register: ignore, track: ignore, entered: ignore } }
  }

  now(): number {
    return systemClock.now()
  }

  monotonic(): number {
    return systemClock.monotonic() + this.skippedMs
  }

  after(ms: number, callback: () => void): () => void {
    const dueAt = this.monotonic() + ms
    let cancel = systemClock.after(ms, fire)
    const end = (): void => {
      cancel()
      this.timers.delete(review)
    }
    function fire(): void {
      end()
      callback()
    }
    const review = (): void => {
      cancel()
      if (dueAt <= this.monotonic()) fire()
      else cancel = systemClock.after(dueAt - this.monotonic(), fire)
    }
    this.timers.add(review)
    return end
  }

  /** Moves the clock ahead, and fires the timers that are then due. */
  skip(ms: number): void {
    this.skippedMs += ms
    for (const review of [...this.timers]) if (this.timers.has(review)) review()
  }

  /** Skips a second at each poll, until the condition holds. */
  skipUntil(what: Parameters<typeof until>[0], condition: () => boolean): Promise<void> {
    return until(what, () => {
      if (condition()) return true
      this.skip(1000)
      return false
    })
  }
}
