import type { Address } from '../config.js'
import type { Broker } from '../protocol/broker.js'
import type { Dialer } from './dialer.js'

/** Sends requests to one broker. */
export interface RequestSender {
  /**
   * Makes a request. `waitMs` is how long the broker may hold it on purpose, and is added to the time limit. `request`
   * is called only when a socket is open and no throttle is in force.
   */
  request<T>(request: (broker: Broker) => Promise<T>, waitMs?: number): Promise<T>
}

interface Socket {
  readonly life: AbortController
  readonly broker: Promise<Broker>
}

/**
 * A connection to the broker that `locate` names, over one socket at a time. It dials at the first request, and again
 * at the first after a failure: brokers close idle sockets and restart one by one, and neither should end a consumer.
 *
 * Kafka answers a socket's requests in order, so a request that waits needs a connection to itself. A broker that
 * throttles a client reads nothing from that socket for the time that it names (KIP-219). The connection sends nothing
 * until then, not on a new socket either.
 */
export class BrokerConnection implements RequestSender {
  private socket: Socket | undefined
  private respondedAt = -Infinity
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
    return this.socket?.life.signal.aborted === false
  }

  /** How much longer the broker holds back this connection's requests. */
  get throttledMs(): number {
    return Math.max(0, this.throttledUntil - this.dialer.runtime.clock.monotonic())
  }

  async open(): Promise<void> {
    await this.current().broker
  }

  /** Resolves when no throttle is in force, or the connection has ended. Never rejects. */
  async unthrottled(): Promise<void> {
    while (this.throttle !== undefined) await this.throttle
  }

  async request<T>(request: (broker: Broker) => Promise<T>, waitMs = 0): Promise<T> {
    for (;;) {
      await this.throttle
      const { life, broker: connecting } = this.current()
      const broker = await connecting
      if (this.throttle === undefined) return this.withRequestTimeout(request(broker), waitMs, life)
    }
  }

  /** Closes the socket. The next request opens another. */
  disconnect(): void {
    this.socket?.life.abort(new Error('the connection to Kafka was closed'))
  }

  /** Closes a socket that has been silent for too long. Time spent throttled or on earlier responses does not count. */
  private async withRequestTimeout<T>(response: Promise<T>, waitMs: number, life: AbortController): Promise<T> {
    const { config, runtime } = this.dialer
    const limitMs = config.requestTimeoutMs + waitMs
    const checkDeadline = (): void => {
      const leftMs = Math.max(this.respondedAt, this.throttledUntil) + limitMs - runtime.clock.monotonic()
      if (leftMs > 0) cancel = runtime.clock.after(Math.ceil(leftMs), checkDeadline)
      else life.abort(new Error(`no answer within ${Math.round(limitMs)} ms`))
    }
    let cancel = runtime.clock.after(limitMs, checkDeadline)
    try {
      return await runtime.unlessAborted(response, life.signal)
    } finally {
      cancel()
    }
  }

  private onResponse(throttleMs: number): void {
    this.respondedAt = this.dialer.runtime.clock.monotonic()
    if (throttleMs <= 0) return
    this.throttledUntil = Math.max(this.throttledUntil, this.respondedAt + throttleMs)
    this.throttle ??= this.waitOutThrottle()
  }

  private async waitOutThrottle(): Promise<void> {
    do await this.dialer.runtime.sleep(Math.ceil(this.throttledMs), this.signal)
    while (this.throttledMs > 0 && !this.signal.aborted)
    this.throttle = undefined
  }

  private current(): Socket {
    if (this.socket?.life.signal.aborted === false) return this.socket
    const life = this.dialer.runtime.lifetime(this.signal)
    const broker = this.dial(life).catch((error: unknown) => {
      life.abort(error)
      throw error
    })
    return (this.socket = { life, broker })
  }

  private async dial(life: AbortController): Promise<Broker> {
    life.signal.throwIfAborted()
    return this.dialer.dial(this.locate(), life, (throttleMs) => this.onResponse(throttleMs))
  }
}
