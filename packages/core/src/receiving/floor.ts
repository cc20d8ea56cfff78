import { deferred, ignore, unlessAborted, type Deferred } from '../support/async.js'
import { Semaphore } from '../support/semaphore.js'

const nothing = (): undefined => undefined

/** Lets one handler have the whole bus to itself. All others share it, at no cost while nobody asks for that. */
export class Floor {
  /** Suspects that must be told apart take turns here, while all other handlers go on. */
  readonly suspects = new Semaphore(1)
  private sharing = 0
  private vacated: Deferred<void> | undefined
  /** Resolves when the last who asked to be alone has left. */
  private reserved: Promise<void> | undefined

  private readonly leave = (): void => {
    if (--this.sharing === 0) this.vacated?.resolve()
  }

  /** Runs `work`, which must not throw, beside others. `undefined`: the caller's signal aborted first. */
  share<T>(caller: { readonly cancelSignal: AbortSignal }, work: () => Promise<T>): Promise<T | undefined> {
    if (this.reserved !== undefined) {
      return unlessAborted(this.reserved, caller.cancelSignal).then(() => this.share(caller, work), nothing)
    }
    this.sharing++
    const result = work()
    result.then(this.leave, this.leave)
    return result
  }

  /**
   * Runs `work` while nothing else starts, after earlier such calls. It first waits for what is running, until
   * `patience` resolves, and tells `work` whether all of it ended. `undefined`: `cancelSignal` aborted first.
   */
  async take<T>(
    cancelSignal: AbortSignal,
    patience: (vacated: Promise<void>) => Promise<unknown>,
    work: (alone: boolean) => Promise<T>,
  ): Promise<T | undefined> {
    const ahead = this.reserved ?? Promise.resolve()
    const left = deferred()
    const reserved = Promise.all([ahead, left.promise]).then(() => {
      if (this.reserved === reserved) this.reserved = undefined
    })
    this.reserved = reserved
    try {
      await unlessAborted(ahead, cancelSignal).catch(ignore)
      if (!cancelSignal.aborted && this.sharing > 0) await patience((this.vacated = deferred()).promise).catch(ignore)
      return cancelSignal.aborted ? undefined : await work(this.sharing === 0)
    } finally {
      left.resolve()
    }
  }
}
