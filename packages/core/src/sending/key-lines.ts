import { deferred, onAbort } from '../support/async.js'

/** How one send waits in line. */
export interface Turn<T> {
  /** Called when all earlier sends of the key have succeeded. */
  readonly go: () => Promise<T>
  /** The error for a send whose predecessor failed. */
  readonly behindFailure: (cause: unknown) => Error
  /** Lets the caller stop waiting. The place in line is kept, and `go` must fail when its turn comes. */
  readonly abort?: { readonly signal: AbortSignal; readonly error: () => Error } | undefined
}

interface Line {
  tail: Promise<unknown>
  failure?: { readonly cause: unknown }
}

/**
 * Keeps one unconfirmed send per key. With two, a resend of the first would land behind the second.
 * When a send fails, those waiting behind it fail too, and later ones start a new line.
 */
export class KeyLines {
  private readonly lines = new Map<string, Line>()

  run<T>(key: string, { go, behindFailure, abort }: Turn<T>): Promise<T> {
    const ahead = this.lines.get(key)
    const line: Line = ahead ?? { tail: Promise.resolve() }
    const { promise, resolve, reject } = deferred<T>()
    const unlisten = abort && onAbort(abort.signal, () => reject(abort.error()))
    const left = deferred()
    const take = async (): Promise<void> => {
      unlisten?.()
      if (line.failure !== undefined) throw behindFailure(line.failure.cause)
      try {
        resolve(await go())
      } catch (cause) {
        line.failure = { cause }
        this.lines.delete(key)
        throw cause
      }
    }
    const leave = (): void => {
      if (line.tail === left.promise && line.failure === undefined) this.lines.delete(key)
      left.resolve()
    }
    // The place is taken before `go` runs, since `go` may itself send on this key.
    const before = line.tail
    line.tail = left.promise
    this.lines.set(key, line)
    void (ahead === undefined ? take() : before.then(take)).catch(reject).then(leave)
    return promise
  }
}
