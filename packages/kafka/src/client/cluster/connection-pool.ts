import type { ClientRuntime, Deferred } from '../config.js'
import type { Broker } from '../protocol/broker.js'
import type { BrokerConnection } from './broker-connection.js'

/**
 * The most dials at once. A dial takes several round trips, so with this limit a burst mostly reuses sockets that come
 * free.
 */
const MAX_DIALS = 4
const IDLE_MS = 3000
/** When its caller aborts, a request that may wait at least this long is ended by closing its socket. */
const DISCONNECT_FROM_MS = 1000

export interface PoolOptions {
  /** How long a request waits for a free socket before the pool grows, and the least time between two such steps. */
  readonly growAfterMs: number
  /** How many idle sockets stay open. */
  readonly spare: number
}

interface Waiter {
  readonly since: number
  readonly connection: Deferred<BrokerConnection>
}

/**
 * Sockets to one broker, each with one request at a time. Requests queue here and not on a socket, so none is stuck
 * behind one that is slow or throttled: it takes the next socket that comes free or is opened.
 */
export class ConnectionPool {
  /** Used last in, first out, so that surplus sockets stay idle and can be closed. */
  private idle: { readonly connection: BrokerConnection; readonly since: number }[] = []
  private readonly waiters = new Set<Waiter>()
  private busy = 0
  private dials = 0
  private dialledAt = -Infinity
  private cancelTimer: (() => void) | undefined
  private shrinking = false

  constructor(
    private readonly createConnection: () => BrokerConnection,
    private readonly options: PoolOptions,
    private readonly runtime: ClientRuntime,
  ) {}

  /**
   * As `RequestSender.request`, but it rejects as soon as `signal` aborts. `onThrottle` gets the response's throttle
   * time.
   */
  async request<T>(
    request: (broker: Broker) => Promise<T>,
    waitMs: number,
    signal: AbortSignal,
    onThrottle?: (ms: number) => void,
  ): Promise<T> {
    const connection = await this.acquire(signal)
    const disconnect = (): void => connection.disconnect()
    if (waitMs >= DISCONNECT_FROM_MS) signal.addEventListener('abort', disconnect)
    const response = signal.aborted ? Promise.reject(signal.reason as Error) : connection.request(request, waitMs)
    const release = (): void => {
      signal.removeEventListener('abort', disconnect)
      onThrottle?.(connection.throttledMs)
      if (connection.throttledMs > 0) void connection.unthrottled().then(() => this.release(connection))
      else this.release(connection)
    }
    response.then(release, release)
    return this.runtime.unlessAborted(response, signal)
  }

  private acquire(signal: AbortSignal): Promise<BrokerConnection> {
    signal.throwIfAborted()
    const waiter = { since: this.runtime.clock.monotonic(), connection: this.runtime.deferred<BrokerConnection>() }
    this.waiters.add(waiter)
    this.serve()
    if (!this.waiters.has(waiter)) return waiter.connection.promise
    const giveUp = (): void => this.reject(waiter, signal.reason)
    signal.addEventListener('abort', giveUp)
    return waiter.connection.promise.finally(() => signal.removeEventListener('abort', giveUp))
  }

  private reject(waiter: Waiter, error: unknown): void {
    this.waiters.delete(waiter)
    waiter.connection.reject(error)
    if (this.waiters.size === 0) this.setTimer(undefined)
  }

  private release(connection: BrokerConnection): void {
    this.busy--
    this.add(connection)
  }

  private add(connection: BrokerConnection): void {
    this.idle.push({ connection, since: this.runtime.clock.monotonic() })
    this.serve()
    if (this.idle.length > this.options.spare && !this.shrinking) void this.shrink()
  }

  private serve(): void {
    for (const waiter of this.waiters) {
      while (this.idle.at(-1)?.connection.isOpen === false) this.idle.pop()
      const { connection } = this.idle.pop() ?? {}
      if (connection === undefined) {
        this.grow(waiter)
        return
      }
      this.busy++
      this.waiters.delete(waiter)
      waiter.connection.resolve(connection)
    }
    this.setTimer(undefined)
  }

  private grow(oldest: Waiter): void {
    const leftMs = Math.max(oldest.since, this.dialledAt) + this.options.growAfterMs - this.runtime.clock.monotonic()
    if (this.busy === 0) {
      // With no socket in use the broker may be down, so dial once, however many requests wait.
      if (this.dials === 0) void this.dial()
    } else if (leftMs > 0) {
      if (this.cancelTimer === undefined) this.setTimer(Math.ceil(leftMs))
    } else {
      while (this.dials < Math.min(MAX_DIALS, this.waiters.size)) void this.dial()
    }
  }

  private setTimer(ms: number | undefined): void {
    this.cancelTimer?.()
    const onTimer = (): void => {
      this.cancelTimer = undefined
      this.serve()
    }
    this.cancelTimer = ms === undefined ? undefined : this.runtime.clock.after(ms, onTimer)
  }

  private async dial(): Promise<void> {
    const connection = this.createConnection()
    this.dials++
    this.dialledAt = this.runtime.clock.monotonic()
    try {
      await connection.open()
      await connection.unthrottled()
      if (!connection.isOpen) throw new Error('Kafka closed a connection that had just been opened')
    } catch (error) {
      this.dials--
      // While other sockets work, only the oldest waiter fails, which is enough to report the error. The rest may yet
      // get a socket.
      for (const waiter of [...this.waiters].slice(0, this.busy > 0 ? 1 : undefined)) this.reject(waiter, error)
      this.serve()
      return
    }
    this.dials--
    this.add(connection)
  }

  private async shrink(): Promise<void> {
    const { clock, signal, sleep } = this.runtime
    const { spare, growAfterMs } = this.options
    this.shrinking = true
    while (this.idle.length > spare && !signal.aborted) {
      await sleep(IDLE_MS, signal)
      const cutoff = clock.monotonic() - IDLE_MS
      this.idle = this.idle.filter(({ connection }) => connection.isOpen)
      const aged = this.idle.filter(({ since }) => since <= cutoff).length
      // Heartbeats come in bursts that use every socket, so none stays idle for long. Close a third if the pool has not
      // grown lately.
      const surplus = growAfterMs > 0 && this.dialledAt <= cutoff ? Math.ceil(this.idle.length / 3) : 0
      const count = Math.min(Math.max(aged, surplus), this.idle.length - spare)
      for (const { connection } of this.idle.splice(0, count)) connection.disconnect()
    }
    this.shrinking = false
  }
}
