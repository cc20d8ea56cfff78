import { deferred, ignore, unlessAborted, type Deferred } from '../support/async.js'

/** Lets one handler have the whole bus to itself. All others share it, at no cost while nobody asks for that. */
export class Floor {
  private sharing = 0
  private vacated: Deferred<void> | undefined
  /** Resolves when the last who asked to be alone has left. */
  private reserved: Promise<void> | undefined

  /** Runs `work` beside others. `undefined`: the caller's signal aborted first. */
  async share<T>(caller: { readonly unwanted: AbortSignal }, work: () => Promise<T>): Promise<T | undefined> {
    while (this.reserved !== undefined) {
      await unlessAborted(this.reserved, caller.unwanted).catch(ignore)
      if (caller.unwanted.aborted) return undefined
    }
    this.sharing++
    try {
      return await work()
    } finally {
      if (--this.sharing === 0) this.vacated?.resolve()
    }
  }

  /**
   * Runs `work` while nothing else starts, after earlier such calls. It first waits for what is running, until
   * `patience` resolves, and tells `work` whether all of it ended. `undefined`: `unwanted` aborted first.
   */
  async take<T>(
    unwanted: AbortSignal,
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
      await unlessAborted(ahead, unwanted).catch(ignore)
      if (!unwanted.aborted && this.sharing > 0) await patience((this.vacated = deferred()).promise).catch(ignore)
      return unwanted.aborted ? undefined : await work(this.sharing === 0)
    } finally {
      left.resolve()
    }
  }
}
