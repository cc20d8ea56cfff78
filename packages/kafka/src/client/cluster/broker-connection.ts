import { lifetime, sleep, unlessAborted } from '@waybill/core/transport'
import type { Dialer } from './dialer.js'
import type { Address } from '../../options.js'
import type { Broker } from '../protocol/broker.js'

/** A way to one broker. */
export interface Line {
  /**
   * Makes a request, which the broker may hold for `waitMs` on top of the usual time. `request` is called only when a
   * socket is open and no throttle is in force.
   */
  ask<T>(request: (broker: Broker) => Promise<T>, waitMs?: number): Promise<T>
}

interface Session {
  readonly life: AbortController
  readonly broker: Promise<Broker>
}

/**
 * One socket at a time to whichever broker `locate` names. It dials at the first request, and again at the first after
 * a failure: brokers close idle sockets and restart one by one, and neither should cost a lease.
 *
 * Kafka answers a socket's requests one after another, so a request that waits needs a line to itself. A broker that
 * throttles a client reads nothing from that socket for the time that it names (KIP-219). The line sends nothing until
 * then, not on a new socket either.
 */
export class SocketLine implements Line {
  private session: Session | undefined
  private answeredAt = -Infinity
  private throttledUntil = -Infinity
  /** All requests wait for this one promise, so that they leave in the order in which they came. */
  private throttle: Promise<void> | undefined

  constructor(
    private readonly locate: () => Address,
    private readonly dialer: Dialer,
    private readonly signal: AbortSignal,
  ) {}

  /** Whether a socket is open, or being opened. */
  get isOpen(): boolean {
    return this.session?.life.signal.aborted === false
  }

  /** How much longer the broker holds back this line's requests. */
  get throttledMs(): number {
    return Math.max(0, this.throttledUntil - this.dialer.context.clock.monotonic())
  }

  /** Resolves when the socket is open. */
  async open(): Promise<void> {
    await this.current().broker
  }

  /** Resolves when no throttle holds back this line's requests, or the line has ended. Never rejects. */
  async unthrottled(): Promise<void> {
    while (this.throttle !== undefined) await this.throttle
  }

  async ask<T>(request: (broker: Broker) => Promise<T>, waitMs = 0): Promise<T> {
    for (;;) {
      await this.throttle
      const { life, broker: connecting } = this.current()
      const broker = await connecting
      if (this.throttle === undefined) return this.timed(request(broker), waitMs, life)
    }
  }

  /** Closes the socket. The line can be used again. */
  hangUp(): void {
    this.session?.life.abort(new Error('the connection to Kafka was closed'))
  }

  /** The time limit is on the socket's silence, so it leaves out throttles and the answers to earlier requests. */
  private async timed<T>(answer: Promise<T>, waitMs: number, life: AbortController): Promise<T> {
    const { settings, context } = this.dialer
    const limitMs = settings.requestTimeoutMs + waitMs
    const check = (): void => {
      const leftMs = Math.max(this.answeredAt, this.throttledUntil) + limitMs - context.clock.monotonic()
      if (leftMs > 0) cancel = context.clock.after(Math.ceil(leftMs), check)
      else life.abort(new Error(`no answer within ${Math.round(limitMs)} ms`))
    }
    let cancel = context.clock.after(limitMs, check)
    try {
      return await unlessAborted(answer, life.signal)
    } finally {
      cancel()
    }
  }

  private answered(throttleMs: number): void {
    this.answeredAt = this.dialer.context.clock.monotonic()
    if (throttleMs <= 0) return
    this.throttledUntil = Math.max(this.throttledUntil, this.answeredAt + throttleMs)
    this.throttle ??= this.waitOutThrottle()
  }

  private async waitOutThrottle(): Promise<void> {
    do await sleep(this.dialer.context.clock, Math.ceil(this.throttledMs), this.signal)
    while (this.throttledMs > 0 && !this.signal.aborted)
    this.throttle = undefined
  }

  private current(): Session {
    if (this.session?.life.signal.aborted === false) return this.session
    const life = lifetime(this.signal)
    const broker = this.dial(life).catch((error: unknown) => {
      life.abort(error)
      throw error
    })
    return (this.session = { life, broker })
  }

  private async dial(life: AbortController): Promise<Broker> {
    life.signal.throwIfAborted()
    return this.dialer.dial(this.locate(), life, (throttleMs) => this.answered(throttleMs))
  }
}
