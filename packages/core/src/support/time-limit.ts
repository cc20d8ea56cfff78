import { deferred, onAbort } from './async.js'
import type { Clock } from './clock.js'
import { Deadlines } from './deadlines.js'

/** What ended a wait early: the time, the signal of the limit's scope, or the wait's own signal. */
export type Cut = 'time' | 'scope' | 'signal'

/** Gives the result of a wait that was interrupted, or throws. */
type Fallback<T> = (cause: Cut, reason: unknown) => T | Promise<T>

function rethrow(_: Cut, reason: unknown): never {
  throw reason
}

/** As `within`, for waits that are too many to have a timer and a listener each. */
export class TimeLimit {
  private readonly deadlines: Deadlines<(cause: Cut, reason: unknown) => void>

  constructor(
    readonly ms: number,
    private readonly scope: { readonly clock: Clock; readonly signal: AbortSignal },
  ) {
    this.deadlines = new Deadlines(scope.clock, ms, (end) => end('time', new Error(`no answer within ${ms} ms`)))
    scope.signal.addEventListener('abort', () => {
      for (const end of this.deadlines.clear()) end('scope', scope.signal.reason)
    })
  }

  /** Settles as `work` does, or as `fallback` when the time is up or a signal aborts. `work` is not cancelled. */
  bound<T>(work: Promise<T>, fallback: Fallback<T> = rethrow, signal?: AbortSignal): Promise<T> {
    const { promise, resolve, reject } = deferred<T>()
    const end = (cause: Cut, reason: unknown): void => {
      new Promise<T>((settle) => settle(fallback(cause, reason))).then(resolve, reject)
    }
    work.then(resolve, reject)
    const node = this.scope.signal.aborted ? undefined : this.deadlines.add(end)
    if (node === undefined) end('scope', this.scope.signal.reason)
    const unlisten = signal && onAbort(signal, () => end('signal', signal.reason))
    const settled = (): void => {
      node?.remove()
      unlisten?.()
    }
    promise.then(settled, settled)
    return promise
  }
}
