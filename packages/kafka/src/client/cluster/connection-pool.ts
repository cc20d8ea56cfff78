import {
  deferred,
  ignore,
  onAbort,
  sleep,
  unlessAborted,
  type ConnectionContext,
  type Deferred,
} from '@waybill/core/transport'
import type { SocketLine } from './broker-connection.js'
import type { Broker } from '../protocol/broker.js'

/** A dial takes several round trips, so under this limit a burst is mostly served by the sockets that come free. */
const MAX_DIALS = 4
const IDLE_MS = 3000
/** A request that nobody waits for any more is ended with its socket, if it could hold the socket for this long. */
const HANG_UP_FROM_MS = 1000

export interface PoolShape {
  /** How long a request waits for a socket to come free before more are opened, and again before yet more are. */
  readonly patienceMs: number
  /** How many idle sockets stay open. */
  readonly spare: number
}

interface Waiter {
  readonly since: number
  readonly line: Deferred<SocketLine>
}

/**
 * Sockets to one broker, each with one request at a time. Requests queue here and not on a socket, so none is stuck
 * behind one that is slow or throttled: it takes the next socket that comes free or is opened.
 */
export class Pool {
  /** The last to come free is the first to be used, so that the others age. */
  private idle: { readonly line: SocketLine; readonly since: number }[] = []
  private readonly waiters = new Set<Waiter>()
  private busy = 0
  private dials = 0
  private dialledAt = -Infinity
  private cancelTimer: (() => void) | undefined
  private shrinking = false

  constructor(
    private readonly createLine: () => SocketLine,
    private readonly shape: PoolShape,
    private readonly context: Pick<ConnectionContext, 'clock' | 'signal'>,
  ) {}

  /** As `Line.ask`. It rejects as soon as `signal` aborts. `throttled` hears for how long the answer has muted its socket. */
  async ask<T>(
    request: (broker: Broker) => Promise<T>,
    waitMs: number,
    signal: AbortSignal,
    throttled: (ms: number) => void = ignore,
  ): Promise<T> {
    const line = await this.acquire(signal)
    const cancel = waitMs >= HANG_UP_FROM_MS ? onAbort(signal, () => line.hangUp()) : ignore
    const answer = signal.aborted ? Promise.reject(signal.reason as Error) : line.ask(request, waitMs)
    const release = (): void => {
      cancel()
      throttled(line.throttledMs)
      if (line.throttledMs > 0) void line.unthrottled().then(() => this.release(line))
      else this.release(line)
    }
    answer.then(release, release)
    return unlessAborted(answer, signal)
  }

  private acquire(signal: AbortSignal): Promise<SocketLine> {
    signal.throwIfAborted()
    const waiter = { since: this.context.clock.monotonic(), line: deferred<SocketLine>() }
    this.waiters.add(waiter)
    this.serve()
    if (!this.waiters.has(waiter)) return waiter.line.promise
    const cancel = onAbort(signal, () => this.reject(waiter, signal.reason))
    return waiter.line.promise.finally(cancel)
  }

  private reject(waiter: Waiter, error: unknown): void {
    this.waiters.delete(waiter)
    waiter.line.reject(error)
    if (this.waiters.size === 0) this.setTimer(undefined)
  }

  private release(line: SocketLine): void {
    this.busy--
    this.add(line)
  }

  private add(line: SocketLine): void {
    this.idle.push({ line, since: this.context.clock.monotonic() })
    this.serve()
    if (this.idle.length > this.shape.spare && !this.shrinking) void this.shrink()
  }

  private serve(): void {
    for (const waiter of this.waiters) {
      while (this.idle.at(-1)?.line.isOpen === false) this.idle.pop()
      const { line } = this.idle.pop() ?? {}
      if (line === undefined) {
        this.grow(waiter)
        return
      }
      this.busy++
      this.waiters.delete(waiter)
      waiter.line.resolve(line)
    }
    this.setTimer(undefined)
  }

  private grow(oldest: Waiter): void {
    const leftMs = Math.max(oldest.since, this.dialledAt) + this.shape.patienceMs - this.context.clock.monotonic()
    if (this.busy === 0) {
      // A broker that is down gets one dial, however many wait.
      if (this.dials === 0) void this.dial()
    } else if (leftMs > 0) {
      if (this.cancelTimer === undefined) this.setTimer(Math.ceil(leftMs))
    } else {
      while (this.dials < Math.min(MAX_DIALS, this.waiters.size)) void this.dial()
    }
  }

  private setTimer(ms: number | undefined): void {
    this.cancelTimer?.()
    const ring = (): void => {
      this.cancelTimer = undefined
      this.serve()
    }
    this.cancelTimer = ms === undefined ? undefined : this.context.clock.after(ms, ring)
  }

  private async dial(): Promise<void> {
    const line = this.createLine()
    this.dials++
    this.dialledAt = this.context.clock.monotonic()
    try {
      await line.open()
      await line.unthrottled()
      if (!line.isOpen) throw new Error('Kafka closed a connection that had just been opened')
    } catch (error) {
      this.dials--
      // While sockets are in use, the others may yet get one. One failure is enough to show in health().
      for (const waiter of [...this.waiters].slice(0, this.busy > 0 ? 1 : undefined)) this.reject(waiter, error)
      this.serve()
      return
    }
    this.dials--
    this.add(line)
  }

  private async shrink(): Promise<void> {
    const { clock, signal } = this.context
    const { spare, patienceMs } = this.shape
    this.shrinking = true
    while (this.idle.length > spare && !signal.aborted) {
      await sleep(clock, IDLE_MS, signal)
      const cutoff = clock.monotonic() - IDLE_MS
      this.idle = this.idle.filter(({ line }) => line.isOpen)
      const aged = this.idle.filter(({ since }) => since <= cutoff).length
      // Heartbeats come in bursts that use every socket, so none ages. Some go if the pool has not had to grow.
      const surplus = patienceMs > 0 && this.dialledAt <= cutoff ? Math.ceil(this.idle.length / 3) : 0
      const count = Math.min(Math.max(aged, surplus), this.idle.length - spare)
      for (const { line } of this.idle.splice(0, count)) line.hangUp()
    }
    this.shrinking = false
  }
}
