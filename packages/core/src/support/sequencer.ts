import { ignore } from './async.js'

export type Awaitable<T> = T | Promise<T>

/** Passes values on in the order of the calls, though some are promises. While no promise is pending, it is synchronous. */
export class Sequencer {
  private tail: Promise<void> | undefined

  /** Whether `value` has nothing to wait for. Its caller can then go on at once, and need not allocate a `next`. */
  passes<T>(value: Awaitable<T>): value is T {
    return this.tail === undefined && !(value instanceof Promise)
  }

  /** Calls `next` with the value once every earlier call's `next` was called, or its value failed. */
  run<T, R>(value: Awaitable<T>, next: (value: T) => Awaitable<R>): Awaitable<R> {
    if (this.passes(value)) return next(value)
    // The value may fail before its turn comes, and must not count as unhandled meanwhile.
    if (value instanceof Promise) value.catch(ignore)
    const ready = (this.tail ?? Promise.resolve()).then(() => value)
    const result = ready.then(next)
    const leave = (): void => {
      if (this.tail === tail) this.tail = undefined
    }
    const tail = ready.then(leave, leave)
    this.tail = tail
    return result
  }
}
