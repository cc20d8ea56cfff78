import { LeaseDeadline, repeat, sleep } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { textMessage, type NatsMessage } from '../client/message.js'
import { NANOS_PER_MS } from '../limits.js'
import { Acks, type AckWaiter, type Lease } from './acks.js'

const NAK = textMessage('-NAK')
const IN_PROGRESS = textMessage('+WPI')

/** As shares of `ack_wait`: how often leases are renewed, and how long a renewal is trusted. */
const RENEW_AFTER = 0.2
const TRUST_FOR = 0.9

function nak(delayMs: number): NatsMessage {
  return delayMs > 0 ? textMessage(`-NAK {"delay":${Math.ceil(delayMs) * NANOS_PER_MS}}`) : NAK
}

interface LeaseOptions {
  readonly ackWaitMs: number
  readonly waiter: AckWaiter
  /** Aborts when the leases have ended. */
  readonly signal: AbortSignal
  readonly report: (error: unknown) => void
  /** Must abort `signal`. */
  readonly lost: (error: Error) => void
}

/**
 * Renews one consumer's leases, and settles them. The server never says that a lease ran out, and accepts a late
 * acknowledgement even when another worker has the message by then. So from the moment at which one lease may have run
 * out, all count as lost, and nothing more is sent about them.
 */
export class Leases {
  private readonly held = new Set<Lease>()
  private readonly acks: Acks
  /** No lease that is held, or still on its way here, can run out before this deadline. */
  private readonly deadline: LeaseDeadline

  /** Create it before the first pull. */
  constructor(
    private readonly client: Client,
    private readonly options: LeaseOptions,
  ) {
    const { ackWaitMs, waiter, signal, report, lost } = options
    const { clock } = client.context
    this.deadline = new LeaseDeadline({
      clock,
      signal,
      until: clock.monotonic() + ackWaitMs * TRUST_FOR,
      isHolding: () => this.held.size > 0,
      onExpired: () => lost(new Error(`NATS confirmed no renewal of the leases within ${ackWaitMs} ms`)),
    })
    this.acks = new Acks(client, waiter, () => this.deadline.until)
    signal.addEventListener('abort', () => this.acks.close())
    void repeat(() => this.renew(), { clock, signal, report })
  }

  /** Whether the leases still hold. */
  intact(): boolean {
    return !this.options.signal.aborted && this.deadline.check()
  }

  /** False if the message took so long to get here that another worker may have it by now. */
  take(lease: Lease): boolean {
    this.held.add(lease)
    return this.intact()
  }

  acknowledge(lease: Lease): Promise<void> {
    return this.end(lease) ? this.acks.add(lease) : Promise.reject(new Error('the lease was lost'))
  }

  /** The server delivers the message again, to any worker, after `delayMs`. */
  release(lease: Lease, delayMs = 0): void {
    if (this.end(lease)) this.client.connection.tryPublish(lease.subject, nak(delayMs))
  }

  /** Releases every message that is held, and resolves when the server has the naks. */
  async releaseAll(delayMs = 0): Promise<void> {
    this.acks.flush()
    const leases = this.intact() ? [...this.held] : []
    this.held.clear()
    await Promise.allSettled(leases.map(({ subject }) => this.client.connection.request(subject, nak(delayMs))))
  }

  private end(lease: Lease): boolean {
    return this.intact() && this.held.delete(lease)
  }

  private async renew(): Promise<void> {
    const { ackWaitMs, signal } = this.options
    const { clock } = this.client.context
    const startedAt = clock.monotonic()
    // After the ping, each message that was delivered before `startedAt` is here, and so is renewed with the rest.
    await this.client.ping()
    if (!this.intact()) return
    await Promise.all([...this.held].map(({ subject }) => this.client.connection.request(subject, IN_PROGRESS)))
    this.deadline.extend(startedAt + ackWaitMs * TRUST_FOR)
    await sleep(clock, startedAt + ackWaitMs * RENEW_AFTER - clock.monotonic(), signal)
  }
}
