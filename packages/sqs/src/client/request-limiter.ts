import { Batcher, type Clock } from '@waybill/core/transport'
import { AwsError, isFault } from '../errors.js'

const REQUESTS_IN_FLIGHT = 32

/**
 * Bounds the requests that carry no messages. A start or a `stats()` with hundreds of contracts would otherwise open a
 * socket for each of a thousand look-ups at once.
 */
export class RequestLimiter {
  private readonly turns = new Batcher<() => Promise<void>>(
    { messages: 1, bytes: Infinity, inFlight: REQUESTS_IN_FLIGHT },
    () => 0,
    async ([turn]) => turn?.(),
  )
  private answeredAt = -Infinity

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {}

  /** Rejects without a request if none was answered for `timeoutMs` of its wait, so that an outage builds no backlog. */
  run<T>(request: () => Promise<T>): Promise<T> {
    const { clock, timeoutMs } = this
    const queuedAt = clock.monotonic()
    const attempt = async (): Promise<T> => {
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
    }
    return new Promise((resolve, reject) => this.turns.add(() => attempt().then(resolve, reject)))
  }
}
