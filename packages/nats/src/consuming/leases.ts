import { repeat, LinkedList, sleep, type Clock, type ListNode } from '@waybill/core/transport'
import { Acks, type Waiter } from './acks.js'
import type { Client } from '../client/client.js'
import { textMessage, type NatsMessage } from '../client/message.js'
import { NANOS_PER_MS } from '../limits.js'
import type { Durable } from '../topology/names.js'

const NAK = textMessage('-NAK')
const WORKING = textMessage('+WPI')

/** As shares of `ack_wait`: how often leases are renewed, and how long a renewal is trusted. */
const RENEW_AFTER = 0.2
const TRUST_FOR = 0.9

function nak(delayMs: number): NatsMessage {
  return delayMs > 0 ? textMessage(`-NAK {"delay":${Math.ceil(delayMs) * NANOS_PER_MS}}`) : NAK
}

/** One delivery that the server counts as ours. */
export interface Lease {
  readonly durable: Durable
  /** Where its acknowledgement goes. */
  readonly subject: string
  /** Its place among those that are held. */
  seat?: ListNode
}

interface LeaseOptions {
  readonly ackWaitMs: number
  readonly waiter: Waiter
  /** Aborts when the leases have ended. */
  readonly signal: AbortSignal
  readonly report: (error: unknown) => void
  /** Must abort `signal`. */
  readonly lost: (error: Error) => void
}

/**
 * Keeps one consumer's leases alive, and settles them. The server never says that a lease ran out, and takes a late
 * acknowledgement even when another worker has the message by then. So all leases count as lost, and nothing more is
 * sent about them, from the moment at which one may have run out.
 */
export class Leases {
  private readonly held = new LinkedList<Lease>()
  private readonly acks: Acks
  private readonly clock: Clock
  /** No lease that is held, or still on its way here, can run out before this time. */
  private safeUntil = 0
  private cancelAlarm: (() => void) | undefined

  /** Create it before the first pull. */
  constructor(
    private readonly client: Client,
    private readonly options: LeaseOptions,
  ) {
    const { signal, report } = options
    this.clock = client.context.clock
    this.acks = new Acks(client, options.waiter, () => this.safeUntil)
    this.extendFrom(this.clock.monotonic())
    signal.addEventListener('abort', () => {
      this.cancelAlarm?.()
      this.acks.close()
    })
    void repeat(() => this.renew(), { clock: this.clock, signal, report })
  }

  /** False if the message took so long to get here that it may be someone else's by now. */
  take(lease: Lease): boolean {
    lease.seat = this.held.add(lease)
    return this.intact()
  }

  acknowledge(lease: Lease): Promise<void> {
    if (!this.end(lease)) return Promise.reject(new Error('the lease was lost'))
    return this.acks.add(lease.durable, lease.subject)
  }

  /** The server delivers the message again, to any worker, after `delayMs`. */
  release(lease: Lease, delayMs = 0): void {
    if (!this.end(lease)) return
    this.client.connection.tryPublish(lease.subject, nak(delayMs))
  }

  /** Gives back all that is held, and resolves when the server has it. */
  async releaseAll(delayMs = 0): Promise<void> {
    this.acks.flush()
    const leases = this.intact() ? this.held.items() : []
    this.held.clear()
    await Promise.allSettled(leases.map(({ subject }) => this.client.connection.request(subject, nak(delayMs))))
  }

  private end(lease: Lease): boolean {
    return this.intact() && lease.seat?.remove() === true
  }

  /** Looks at the clock, because after a stall of the process other code runs before the alarm does. */
  intact(): boolean {
    if (this.options.signal.aborted) return false
    if (this.held.size === 0 || this.clock.monotonic() < this.safeUntil) return true
    this.options.lost(new Error(`NATS confirmed no renewal of the leases within ${this.options.ackWaitMs} ms`))
    return false
  }

  private async renew(): Promise<void> {
    const startedAt = this.clock.monotonic()
    // Afterwards each message that was delivered before `startedAt` is here, and so is renewed with the rest.
    await this.client.ping()
    if (!this.intact()) return
    await Promise.all(this.held.items().map(({ subject }) => this.client.connection.request(subject, WORKING)))
    if (!this.intact()) return
    this.extendFrom(startedAt)
    await sleep(
      this.clock,
      startedAt + this.options.ackWaitMs * RENEW_AFTER - this.clock.monotonic(),
      this.options.signal,
    )
  }

  private extendFrom(time: number): void {
    this.safeUntil = time + this.options.ackWaitMs * TRUST_FOR
    this.cancelAlarm?.()
    this.setAlarm()
  }

  private setAlarm(): void {
    this.cancelAlarm = this.clock.after(this.safeUntil - this.clock.monotonic(), () => {
      // Node's timers can fire a little early.
      if (this.clock.monotonic() < this.safeUntil) this.setAlarm()
      else this.intact()
    })
  }
}
