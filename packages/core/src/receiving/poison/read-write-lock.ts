import { deferred, ignore, unlessAborted, type Deferred } from '../../support/async.js'

const nothing = (): undefined => undefined

/**
 * A read-write lock that prefers exclusive holders. Taking it shared costs no wait while nobody asks for it
 * exclusively.
 */
export class ReadWriteLock {
  private sharedHolders = 0
  private sharedReleased: Deferred<void> | undefined
  /** Resolves when the last caller of `exclusive` has left. */
  private exclusiveReleased: Promise<void> | undefined

  /** Takes the lock shared, unless that needs a wait. After true, call `releaseShared`. */
  tryShared(): boolean {
    if (this.exclusiveReleased !== undefined) return false
    this.sharedHolders++
    return true
  }

  readonly releaseShared = (): void => {
    if (--this.sharedHolders === 0) this.sharedReleased?.resolve()
  }

  /** Runs `work`, which must not throw, beside others. `undefined`: the caller's signal aborted first. */
  shared<T>(caller: { readonly cancelSignal: AbortSignal }, work: () => Promise<T>): Promise<T | undefined> {
    if (this.exclusiveReleased !== undefined) {
      return unlessAborted(this.exclusiveReleased, caller.cancelSignal).then(() => this.shared(caller, work), nothing)
    }
    this.sharedHolders++
    const result = work()
    result.then(this.releaseShared, this.releaseShared)
    return result
  }

  /**
   * Runs `work` after earlier exclusive holders, and lets no shared holder start meanwhile. It waits for the present
   * shared holders until `waitForShared` settles, and tells `work` whether all have left. `undefined`: `cancelSignal`
   * aborted first.
   */
  async exclusive<T>(
    cancelSignal: AbortSignal,
    waitForShared: (sharedReleased: Promise<void>) => Promise<unknown>,
    work: (alone: boolean) => Promise<T>,
  ): Promise<T | undefined> {
    const ahead = this.exclusiveReleased ?? Promise.resolve()
    const left = deferred()
    const exclusiveReleased = Promise.all([ahead, left.promise]).then(() => {
      if (this.exclusiveReleased === exclusiveReleased) this.exclusiveReleased = undefined
    })
    this.exclusiveReleased = exclusiveReleased
    try {
      await unlessAborted(ahead, cancelSignal).catch(ignore)
      if (!cancelSignal.aborted && this.sharedHolders > 0)
        await waitForShared((this.sharedReleased = deferred()).promise).catch(ignore)
      return cancelSignal.aborted ? undefined : await work(this.sharedHolders === 0)
    } finally {
      left.resolve()
    }
  }
}
