import type { Clock } from '../../support/clock.js'
import type { Intake } from '../../transport/spi/consumer.js'
import type { Registration } from '../subscription/registration.js'

const MAX_MESSAGES = 1024
/** Prefetch this much work: enough to bridge a round trip to the broker, and too little to starve another process. */
const PREFETCH_MS = 250
/** Under a rate limit, prefetch no more messages than can start within about this time. */
export const RATE_LIMITED_PREFETCH_MS = 60_000

type Settings = Pick<Registration, 'concurrency' | 'timeoutMs' | 'rateLimit' | 'batch'> & {
  readonly ordered: boolean
  readonly maxLeaseMs: number
}

/**
 * How many messages a subscription prefetches. An unordered one takes as many as it finished in the last `PREFETCH_MS`,
 * so that fast handlers never wait for the broker and slow ones leave work for other processes. An ordered one always
 * takes the maximum, to find other keys behind one that is stuck.
 */
export class AdaptivePrefetch implements Readonly<Intake['window']> {
  readonly bytes = 32 * 1024 * 1024
  private readonly min: number
  private readonly max: number
  private period = 0
  private finishedNow = 0
  private finishedBefore = 0

  constructor(
    { concurrency, timeoutMs, rateLimit, batch, ordered, maxLeaseMs }: Settings,
    private readonly clock: Clock,
  ) {
    const rateLimited =
      rateLimit && concurrency + Math.ceil((RATE_LIMITED_PREFETCH_MS * rateLimit.messages) / rateLimit.perMs)
    // If the handlers become slow, every prefetched message must still start within the longest lease.
    const withinLease = ordered ? Infinity : Math.floor((concurrency * maxLeaseMs) / timeoutMs)
    // One more batch fills while `concurrency` others run. A broker may give one key only half of the window.
    const batches = Math.max(concurrency + 1, ordered ? 4 : 0)
    const usual = Math.max(4 * concurrency, 16, (batch?.size ?? 0) * batches)
    this.max = Math.min(Math.max(usual, Math.min(MAX_MESSAGES, withinLease)), rateLimited ?? Infinity)
    this.min = ordered ? this.max : usual
  }

  get messages(): number {
    this.advancePeriod()
    return Math.min(this.max, Math.max(this.min, this.finishedBefore, this.finishedNow))
  }

  finished(): void {
    this.advancePeriod()
    this.finishedNow++
  }

  private advancePeriod(): void {
    const period = Math.floor(this.clock.monotonic() / PREFETCH_MS)
    if (period === this.period) return
    this.finishedBefore = period === this.period + 1 ? this.finishedNow : 0
    this.finishedNow = 0
    this.period = period
  }
}
