import { limitConcurrency, type Clock } from 'waybill/transport'
import { AwsError, isFault } from '../errors.js'

const REQUESTS_IN_FLIGHT = 32

/**
 * Bounds the requests that carry no messages. A start or a `stats()` with hundreds of contracts would otherwise open a
 * socket for each of a thousand look-ups at once.
 */
export class RequestLimiter {
  private readonly limit = limitConcurrency(REQUESTS_IN_FLIGHT)
  private answeredAt = -Infinity

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {}

  /** A request that has queued for `timeoutMs` while AWS answered no other fails unsent, so an outage builds no backlog. */
  run<T>(request: () => Promise<T>): Promise<T> {
    const { clock, timeoutMs } = this
    const queuedAt = clock.monotonic()
    return this.limit(async () => {
      if (clock.monotonic() - Math.max(queuedAt, this.answeredAt) >= timeoutMs) {
        throw new AwsError('unknown', 'Error', `no answer within ${timeoutMs} ms`)
      }
      try {
        const answer = await request()
        this.answeredAt = clock.monotonic()
        return answer
      } catch (error) {
        if (!isFault(error, 'unknown')) this.answeredAt = clock.monotonic()
        throw error
      }
    })
  }
}
