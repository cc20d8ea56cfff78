import type { Clock } from '../support/clock.js'
import type { Intake } from '../transport/spi/consumer.js'
import type { Registration } from './registration.js'

const MOST_MESSAGES = 1024
/** Enough work to bridge a round trip to the broker, and too little to be missed by another process. */
const AHEAD_MS = 250
/** Under a rate limit, about the longest that a message waits here for its turn. */
export const THROTTLED_AHEAD_MS = 60_000

type Settings = Pick<Registration, 'concurrency' | 'timeoutMs' | 'rateLimit'> & {
  readonly ordered: boolean
  readonly maxLeaseMs: number
}

/**
 * How much a subscription takes ahead of its handlers. Unordered: as much as it has lately finished in a moment, so
 * that fast handlers never wait for the broker and slow ones leave work for other processes. Ordered: much, to find other
 * keys behind one that is stuck.
 */
export class Appetite implements Readonly<Intake['window']> {
  readonly bytes = 32 * 1024 * 1024
  private readonly least: number
  private readonly most: number
  private period = 0
  private finishedNow = 0
  private finishedBefore = 0

  constructor(
    { concurrency, timeoutMs, rateLimit, ordered, maxLeaseMs }: Settings,
    private readonly clock: Clock,
  ) {
    const throttled = rateLimit && concurrency + Math.ceil((THROTTLED_AHEAD_MS * rateLimit.messages) / rateLimit.perMs)
    // Should the handlers turn slow, all that was taken must still get its turn within a lease.
    const withinLease = ordered ? Infinity : Math.floor((concurrency * maxLeaseMs) / timeoutMs)
    const usual = Math.max(4 * concurrency, 16)
    this.most = Math.min(Math.max(usual, Math.min(MOST_MESSAGES, withinLease)), throttled ?? Infinity)
    this.least = ordered ? this.most : usual
  }

  get messages(): number {
    this.keepTime()
    return Math.min(this.most, Math.max(this.least, this.finishedBefore, this.finishedNow))
  }

  finished(): void {
    this.keepTime()
    this.finishedNow++
  }

  private keepTime(): void {
    const period = Math.floor(this.clock.monotonic() / AHEAD_MS)
    if (period === this.period) return
    this.finishedBefore = period === this.period + 1 ? this.finishedNow : 0
    this.finishedNow = 0
    this.period = period
  }
}
