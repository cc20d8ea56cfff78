import type { Clock } from '@waybill/core/transport'

const LOOKS_PER_LIMIT = 4

/**
 * Notices that this process has stood still for so long that the broker may have closed its connection. amqplib counts
 * missed heartbeats only while it runs, and after a freeze the socket first yields all that came before the close:
 * messages that are another worker's by now.
 */
export class StallWatchdog {
  private awakeAt = 0
  private cancel: (() => void) | undefined

  /** `overslept` must abort `signal`. */
  constructor(
    private readonly limitMs: number,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
    private readonly overslept: (error: Error) => void,
  ) {
    signal.addEventListener('abort', () => this.cancel?.())
    this.keep()
  }

  /** Call it before acting on what the socket gave, since after a stall that can come before any timer. */
  check(): void {
    const stalledMs = this.clock.monotonic() - this.awakeAt
    if (stalledMs < this.limitMs || this.signal.aborted) return
    this.overslept(new Error(`this process stood still for ${Math.round(stalledMs)} ms, which is longer than a lease`))
  }

  private keep(): void {
    if (this.signal.aborted) return
    this.awakeAt = this.clock.monotonic()
    this.cancel = this.clock.after(
      this.limitMs / LOOKS_PER_LIMIT,
      () => {
        this.check()
        this.keep()
      },
      'routine',
    )
  }
}
