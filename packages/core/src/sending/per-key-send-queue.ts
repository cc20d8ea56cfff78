import { deferred, onAbort } from '../support/async.js'

/** One send, as the queue sees it. */
export interface QueuedSend<T> {
  /** Called when the send ahead has settled, or has called `releaseNext`. */
  readonly start: (position: QueuePosition) => Promise<T>
  /** The error for a send whose predecessor failed. */
  readonly behindFailure: (cause: unknown) => Error
  /** Lets the caller stop waiting. The send keeps its position, and `start` must fail when it is called. */
  readonly abort?: { readonly signal: AbortSignal; readonly error: () => Error } | undefined
}

/** One send's position in its key's queue. */
export class QueuePosition {
  /** Set when an earlier send of the key has failed. This send must then not go to the broker. */
  failureAhead: { readonly cause: unknown } | undefined
  onFailureAhead: (() => void) | undefined
  behind: QueuePosition | undefined
  readonly released = deferred()
  private failed = false

  /** Lets the next send begin before this one has settled. The caller keeps the two in order from here on. */
  releaseNext(): void {
    this.released.resolve()
  }

  /** Fails the sends that are behind this one now, and none that come later. */
  fail(cause: unknown): void {
    if (this.failed || this.failureAhead !== undefined) return
    this.failed = true
    for (let position = this.behind; position !== undefined; position = position.behind) {
      position.failureAhead ??= { cause }
      position.onFailureAhead?.()
    }
  }
}

/**
 * Starts the sends of a key in call order, each when the one ahead is confirmed or has called `releaseNext`. If two
 * were under way separately, a resend of the first would land behind the second. When a send fails, the sends queued
 * behind it fail too.
 */
export class PerKeySendQueue {
  private readonly queues = new Map<string, { last: QueuePosition; unsettled: number }>()

  /** Whether a send of the key has yet to settle. */
  has(key: string): boolean {
    return this.queues.has(key)
  }

  run<T>(key: string, { start, behindFailure, abort }: QueuedSend<T>): Promise<T> {
    const position = new QueuePosition()
    const known = this.queues.get(key)
    const ahead = known?.last
    const queue = known ?? { last: position, unsettled: 0 }
    const { promise, resolve, reject } = deferred<T>()
    const unlisten = abort && onAbort(abort.signal, () => reject(abort.error()))
    const take = async (): Promise<void> => {
      unlisten?.()
      try {
        if (position.failureAhead !== undefined) throw behindFailure(position.failureAhead.cause)
        resolve(await start(position))
      } catch (cause) {
        position.fail(cause)
        reject(cause)
      }
      if (--queue.unsettled === 0) this.queues.delete(key)
      position.releaseNext()
    }
    // Join the queue before `start` runs, since middleware in `start` may itself send on this key.
    queue.last = position
    queue.unsettled++
    if (ahead === undefined) {
      this.queues.set(key, queue)
      void take()
    } else {
      ahead.behind = position
      void ahead.released.promise.then(take)
    }
    return promise
  }
}
