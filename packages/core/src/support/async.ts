import { setMaxListeners } from 'node:events'
import type { Clock } from './clock.js'

/** What {@link deferred} returns. */
export interface Deferred<T> {
  readonly promise: Promise<T>
  readonly resolve: (value: T) => void
  readonly reject: (error: unknown) => void
}

/** A promise and the functions that settle it, as Node 22's `Promise.withResolvers` gives them. */
export function deferred<T = void>(): Deferred<T> {
  let resolve!: (value: T) => void
  let reject!: (error: unknown) => void
  const promise = new Promise<T>((yes, no) => {
    resolve = yes
    reject = no
  })
  return { promise, resolve, reject }
}

/** Does nothing. Pass it to `catch` for a promise whose failure is reported elsewhere. */
export function ignore(): void {}

/** As `Promise.all`, but it rejects only when all have settled, and with the failure of the first in the array. */
export async function allSettledOrThrow<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work)
  return Promise.all(work)
}

/** A controller that also aborts with `parent`, and whose signal may have any number of listeners. */
export function lifetime(parent?: AbortSignal): AbortController {
  const controller = new AbortController()
  setMaxListeners(0, controller.signal)
  if (parent === undefined) return controller
  const follow = (): void => controller.abort(parent.reason)
  if (parent.aborted) follow()
  else {
    parent.addEventListener('abort', follow)
    controller.signal.addEventListener('abort', () => parent.removeEventListener('abort', follow))
  }
  return controller
}

/** Whether `await` would wait for it. `instanceof` misses a promise of another realm, such as a test runner's. */
export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function'
}

/** Calls `work` now, and turns a synchronous throw into a rejection. */
export async function promiseTry<T>(work: () => T | Promise<T>): Promise<T> {
  return work()
}

const callbacksOf = new WeakMap<AbortSignal, Set<() => void>>()

function runCallbacks(this: AbortSignal): void {
  for (const callback of callbacksOf.get(this) ?? []) callback()
}

/**
 * Calls `callback` when `signal` aborts, or now if it has. Returns a function that cancels that. All callbacks share
 * one listener, since Node warns of a user's signal that has more than ten.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  if (signal.aborted) {
    callback()
    return ignore
  }
  const callbacks = callbacksOf.get(signal) ?? new Set()
  callbacksOf.set(signal, callbacks.add(callback))
  signal.addEventListener('abort', runCallbacks)
  return () => {
    callbacks.delete(callback)
    if (callbacks.size === 0) signal.removeEventListener('abort', runCallbacks)
  }
}

/** Resolves when `signal` aborts. */
export function whenAborted(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve()
  return new Promise((resolve) => signal.addEventListener('abort', () => resolve(), { once: true }))
}

/** Settles as `work` does, or rejects with the signal's reason if that comes first. `work` is not cancelled. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise, resolve, reject } = deferred<T>()
  const abort = (): void => reject(signal.reason)
  if (signal.aborted) abort()
  else signal.addEventListener('abort', abort, { once: true })
  work.then(resolve, reject)
  return promise.finally(() => signal.removeEventListener('abort', abort))
}

/** Settles as `work` does, or rejects after `ms` or when `signal` aborts. `work` is not cancelled. */
export function within<T>(work: Promise<T>, ms: number, scope: { clock: Clock; signal: AbortSignal }): Promise<T> {
  const { promise, resolve, reject } = deferred<T>()
  const cancel = scope.clock.after(ms, () => reject(new Error(`no answer within ${Math.round(ms)} ms`)))
  const result = unlessAborted(promise, scope.signal)
  work.then(resolve, reject)
  return result.finally(cancel)
}
