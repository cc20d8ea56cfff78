import { ignore, sleep, type ConnectionContext } from '@waybill/core/transport'
import { isThrottled } from '../errors.js'

const COMPONENT = 'The request quota of AWS'
/** `health()` shows throttling until there has been none for this long. */
const REPORT_MS = 5000
const PATIENCE_MS = 30_000

/** The wait after the nth throttled try in a row: from half of the limit to all of it, where the limit doubles up to `mostMs`. */
export function throttledPauseMs(tries: number, firstMs: number, mostMs: number): number {
  return (Math.min(mostMs, firstMs * 2 ** (tries - 1)) * (1 + Math.random())) / 2
}

/** What one connection does about AWS's request quotas, which all processes of an account share. */
export class Throttling {
  private retries: Promise<unknown> = Promise.resolve()
  private retryAnsweredAt = -Infinity
  private cancelRecovery: () => void = ignore

  constructor(private readonly context: Pick<ConnectionContext, 'clock' | 'signal' | 'report'>) {
    context.signal.addEventListener('abort', () => this.cancelRecovery())
  }

  /** Tells `health()`, if the error is about a quota. */
  note(error: unknown): void {
    const { clock, signal, report } = this.context
    if (!isThrottled(error) || signal.aborted) return
    report(COMPONENT, error)
    this.cancelRecovery()
    this.cancelRecovery = clock.after(REPORT_MS, () => report(COMPONENT, undefined))
  }

  /**
   * Repeats `work` while it is throttled. Repeats go one at a time, so hundreds of throttled look-ups add no more
   * requests than one does. It gives up when none of them has got through for 30 seconds.
   */
  async retry<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work()
    } catch (error) {
      if (!isThrottled(error)) throw error
      const since = this.context.clock.monotonic()
      const turn = this.retries.then(() => this.repeat(work, error, since))
      this.retries = turn.catch(ignore)
      return turn
    }
  }

  private async repeat<T>(work: () => Promise<T>, error: unknown, since: number): Promise<T> {
    const { clock, signal } = this.context
    const patient = (): boolean => clock.monotonic() - Math.max(since, this.retryAnsweredAt) < PATIENCE_MS
    for (let tries = 1; isThrottled(error) && patient(); tries++) {
      this.note(error)
      // Behind a repeat that has just got through, the quota probably has room.
      if (tries > 1 || this.retryAnsweredAt < since) await sleep(clock, throttledPauseMs(tries, 200, 3000), signal)
      try {
        const result = await work()
        this.retryAnsweredAt = clock.monotonic()
        return result
      } catch (next) {
        if (!isThrottled(next)) this.retryAnsweredAt = clock.monotonic()
        error = next
      }
    }
    throw error
  }
}
