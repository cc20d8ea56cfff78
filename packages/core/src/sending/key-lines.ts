import { deferred, ignore } from '../support/async.js'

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
    const giveUp = (): void => reject(abort?.error())
    const take = async (): Promise<void> => {
      abort?.signal.removeEventListener('abort', giveUp)
      if (line.failure !== undefined) throw behindFailure(line.failure.cause)
      try {
        resolve(await go())
      } catch (cause) {
        line.failure = { cause }
        this.lines.delete(key)
        throw cause
      }
    }
    this.lines.set(key, line)
    abort?.signal.addEventListener('abort', giveUp)
    const tail = (ahead === undefined ? take() : ahead.tail.then(take)).catch(reject)
    line.tail = tail
    tail.then(() => {
      if (line.tail === tail && line.failure === undefined) this.lines.delete(key)
    }, ignore)
    return promise
  }
}
