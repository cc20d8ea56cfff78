import type { Member } from './member.js'

/** More than a subscription prefetches, so a full table holds mostly messages that other processes have since taken. */
const MAX_ENTRIES = 50_000

/**
 * Keeps how far a failing batch had been split when its messages went back to the broker. Without this, a handler that
 * pauses at each failure would get the same whole batch for ever.
 */
export class InterruptedSplits {
  /** By the message's identity: the size of the group in which it was to run next. */
  private readonly sizes = new Map<string, number>()

  remember(members: readonly Member[], size: number): void {
    if (this.sizes.size >= MAX_ENTRIES) this.sizes.clear()
    for (const { job } of members) this.sizes.set(job.identity, size)
  }

  /** The groups in which a new batch runs: itself, unless some of its messages were in the middle of a split. */
  resume(members: readonly Member[]): (readonly Member[])[] {
    let size = members.length
    for (const { job } of this.sizes.size === 0 ? [] : members) {
      size = Math.min(size, this.sizes.get(job.identity) ?? size)
      this.sizes.delete(job.identity)
    }
    if (size === members.length) return [members]
    return Array.from({ length: Math.ceil(members.length / size) }, (_, n) => members.slice(n * size, (n + 1) * size))
  }
}
