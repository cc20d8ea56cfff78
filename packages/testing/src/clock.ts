import type { Clock, WaitKind } from '@waybill/core/internal'

interface Timer {
  readonly dueAt: number
  readonly kind: WaitKind | undefined
  readonly callback: () => void
}

/** Called when `stop()` sets its deadline. It may call `fire` early, until `over` aborts. */
type StopWatcher = (ms: number, fire: () => void, over: AbortSignal) => void

/** A clock that stands still until it is moved. It holds no real timer. */
export class TestClock implements Clock {
  /** Each backoff is its shortest, so that a test can name it. */
  readonly jitter = 0
  private elapsed = 0
  private readonly timers = new Set<Timer>()
  /** Pings and polls. They fire on demand and not by time, since advancing a week would fire millions of them. */
  private readonly routines = new Set<Timer>()
  /** The batches that wait to fill. They too leave on demand, so that a test need not know their `maxWaitMs`. */
  private readonly batches = new Set<Timer>()

  constructor(
    private readonly startsAt: number,
    private readonly watchStop: StopWatcher,
  ) {}

  /** Whether any timer is pending. Time limits do not count, since their work may have finished long ago. */
  get awaited(): boolean {
    return [...this.timers].some(({ kind }) => kind !== 'limit')
  }

  get batchWaits(): boolean {
    return this.batches.size > 0
  }

  now(): number {
    return this.startsAt + this.elapsed
  }

  monotonic(): number {
    return this.elapsed
  }

  after(ms: number, callback: () => void, kind?: WaitKind): () => void {
    if (kind === 'stop') return this.stopDeadline(ms, callback)
    const timers = kind === 'routine' ? this.routines : kind === 'batch' && ms > 0 ? this.batches : this.timers
    const timer = { dueAt: this.now() + Math.max(0, Math.ceil(ms)), kind, callback }
    timers.add(timer)
    return () => void timers.delete(timer)
  }

  /** Moves to the first timer that is due by `time`, and fires it. False if there is none. */
  fireNext(time: number): boolean {
    let next: Timer | undefined
    for (const timer of this.timers) if (timer.dueAt < (next?.dueAt ?? Infinity)) next = timer
    if (next === undefined || next.dueAt > time) return false
    this.timers.delete(next)
    this.moveTo(next.dueAt)
    next.callback()
    return true
  }

  /** Lets each ping and poll have one round. */
  fireRoutines(): void {
    for (const timer of [...this.routines]) if (this.routines.delete(timer)) timer.callback()
  }

  /** Lets each batch leave that waits to fill. False if there is none. */
  fireBatches(): boolean {
    const waiting = [...this.batches]
    for (const timer of waiting) if (this.batches.delete(timer)) timer.callback()
    return waiting.length > 0
  }

  /** No timer may be due before `time`. */
  moveTo(time: number): void {
    this.elapsed = time - this.startsAt
  }

  private stopDeadline(ms: number, callback: () => void): () => void {
    const over = new AbortController()
    const fire = (): void => {
      end()
      callback()
    }
    const cancel = this.after(ms, fire)
    const end = (): void => {
      cancel()
      over.abort()
    }
    this.watchStop(ms, fire, over.signal)
    return end
  }
}
