import { ignore, repeat, sleep, type Clock } from 'waybill/transport'

/** AMQP counts heartbeats in whole seconds, so no shorter stall can cost a connection. */
const SHORTEST_HEARTBEAT_MS = 1000

/**
 * Notices that the event loop has stood still for so long that the broker may have closed the connection. amqplib counts
 * missed heartbeats only while it runs, and after a stall the socket first yields the messages that came before the close.
 *
 * amqplib does not tell which heartbeat the broker agreed to. So a stall of `limitMs`, the longest possible timeout,
 * ends the connection, and after a shorter one the caller of `check` must ask the broker.
 */
export class StallWatchdog {
  private tickedAt = 0
  private stalledAt: number | undefined

  /** `end` must abort the scope's signal. */
  constructor(
    private readonly limitMs: number,
    private readonly scope: { readonly clock: Clock; readonly signal: AbortSignal },
    private readonly end: (error: Error) => void,
  ) {
    const { clock, signal } = scope
    const tick = async (): Promise<void> => {
      this.tickedAt = clock.monotonic()
      await sleep(clock, SHORTEST_HEARTBEAT_MS / 2, signal, 'routine')
      this.check()
    }
    void repeat(tick, { clock, signal, report: ignore })
  }

  /** Returns when the latest stall began. Call it for each delivery, which after a stall can come before any timer. */
  check(): number | undefined {
    const stalledMs = Math.round(this.scope.clock.monotonic() - this.tickedAt)
    if (stalledMs >= SHORTEST_HEARTBEAT_MS) this.stalledAt = this.tickedAt
    if (stalledMs >= this.limitMs && !this.scope.signal.aborted) {
      this.end(new Error(`this process stood still for ${stalledMs} ms, which is longer than a lease`))
    }
    return this.stalledAt
  }
}
