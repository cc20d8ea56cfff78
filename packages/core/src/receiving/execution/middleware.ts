import { allSettledOrThrow, ignore } from '../../support/async.js'
import type { HandleMiddleware, IncomingMessage } from '../types.js'

/** A promise that records whether anyone asked for its result. `await` calls `then` on a subclass of `Promise`. */
class ObservedPromise<T> extends Promise<T> {
  seen = false

  static override get [Symbol.species](): PromiseConstructor {
    return Promise
  }

  override then<A = T, B = never>(
    fulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    rejected?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.seen = true
    return super.then(fulfilled, rejected)
  }
}

/**
 * Runs `handle` inside the middleware. A layer that forgets to await `next` can neither get the message acknowledged
 * early nor lose the handler's failure.
 */
export async function throughMiddleware(
  middleware: readonly HandleMiddleware[],
  message: IncomingMessage,
  handle: () => Promise<void>,
  index = 0,
): Promise<void> {
  const layer = middleware[index]
  if (layer === undefined) return handle()
  const calls: { readonly inner: Promise<void>; readonly given: ObservedPromise<void>; finished: boolean }[] = []
  const next = (): Promise<void> => {
    const inner = throughMiddleware(middleware, message, handle, index + 1)
    const call = { inner, given: new ObservedPromise<void>((resolve) => resolve(inner)), finished: false }
    const finish = (): void => void (call.finished = true)
    inner.then(finish, finish)
    call.given.catch(ignore)
    call.given.seen = false
    calls.push(call)
    return call.given
  }
  try {
    await layer(message, next)
  } finally {
    const unawaited = calls.filter(({ given, finished }) => !finished || !given.seen).map(({ inner }) => inner)
    await allSettledOrThrow(unawaited)
  }
}
