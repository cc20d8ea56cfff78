import { ignore, limitConcurrency, retry, sleep, type ConnectionContext } from 'waybill/transport'
import { isThrottled } from '../errors.js'

const COMPONENT = 'The request quota of AWS'
/** `health()` shows throttling until there has been none for this long. */
const REPORT_MS = 5000
const RETRY_TIMEOUT_MS = 30_000

/** The wait after the nth throttled try in a row: from half of a limit to all of it. The limit doubles up to `maxMs`. */
export function throttledPauseMs(tries: number, firstMs: number, maxMs: number): number {
  return (Math.min(maxMs, firstMs * 2 ** (tries - 1)) * (1 + Math.random())) / 2
}

/** Reports and retries the requests that AWS throttles. All processes of an account share its request quotas. */
export class Throttling {
  private readonly oneAtATime = limitConcurrency(1)
  /** When a retry last got an answer other than throttling. */
  private acceptedAt = -Infinity
  private cancelRecovery: () => void = ignore

  constructor(private readonly context: ConnectionContext) {
    context.signal.addEventListener('abort', () => this.cancelRecovery())
  }

  /** Tells `health()`, if the error is about a quota. */
  readonly report = (error: unknown): void => {
    const { clock, signal, report } = this.context
    if (!isThrottled(error) || signal.aborted) return
    report(COMPONENT, error)
    this.cancelRecovery()
    this.cancelRecovery = clock.after(REPORT_MS, () => report(COMPONENT, undefined))
  }

  /**
   * Repeats `work` while it is throttled. Retries go one at a time, so hundreds of throttled look-ups add no more
   * requests than one does. It gives up when no retry has been accepted for 30 seconds.
   */
  retry<T>(work: () => Promise<T>): Promise<T> {
    return work().catch((error: unknown) => {
      if (!isThrottled(error)) throw error
      const throttledAt = this.context.clock.monotonic()
      return this.oneAtATime(() => this.retryAlone(work, error, throttledAt))
    })
  }

  private async retryAlone<T>(work: () => Promise<T>, firstError: unknown, throttledAt: number): Promise<T> {
    const { clock, signal } = this.context
    const timeoutMs = Math.max(throttledAt, this.acceptedAt) + RETRY_TIMEOUT_MS - clock.monotonic()
    if (timeoutMs <= 0) throw firstError
    this.report(firstError)
    const backoff = (failures: number): number => throttledPauseMs(failures + 1, 200, 3000)
    // If another retry has just been accepted, the quota probably has room now.
    if (this.acceptedAt < throttledAt) await sleep(clock, backoff(0), signal)
    try {
      const result = await retry(work, { clock, signal, when: isThrottled, backoff, timeoutMs, report: this.report })
      this.acceptedAt = clock.monotonic()
      return result
    } catch (error) {
      if (!isThrottled(error)) this.acceptedAt = clock.monotonic()
      throw error
    }
  }
}
