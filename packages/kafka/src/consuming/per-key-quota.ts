/** A key that has settled no record for this long counts as stuck, and the partition skips past its records. */
export const STUCK_MS = 1000

/**
 * The most records to skip for one key. They must be fetched again each time that the key catches up, and this bounds
 * the waste.
 */
const MAX_SKIPPED = 10_000

/** A number is the time at which to ask again, unless something settles first. */
export type Verdict = 'deliver' | 'skip' | number

interface KeyState {
  inFlight: number
  settledAt: number
  skipped: number
  skippedFrom: number | undefined
  lastSkipped: number
}

/**
 * Keeps one key's backlog from filling the prefetch window. A key has no more records in flight than the room that is
 * left for others. If it is stuck at that limit, the partition skips its further records, and goes back for them once
 * those in flight are settled.
 */
export class PerKeyQuota {
  private readonly keys = new Map<string, KeyState>()
  /** How many keys have skipped records, for which the partition will go back. */
  skippedKeys = 0

  /** What to do with a key's next record. */
  admit(key: string, offset: number, room: number, now: number): Verdict {
    const state = this.keys.get(key)
    if (state === undefined) {
      this.keys.set(key, { inFlight: 1, settledAt: now, skipped: 0, skippedFrom: undefined, lastSkipped: -1 })
      return 'deliver'
    }
    if (state.skippedFrom === undefined) {
      if (state.inFlight < room) {
        state.inFlight++
        return 'deliver'
      }
      if (now < state.settledAt + STUCK_MS) return state.settledAt + STUCK_MS
      state.skippedFrom = offset
      this.skippedKeys++
    }
    // The partition went back for another key, so this record has been skipped and counted before.
    if (offset <= state.lastSkipped) return 'skip'
    if (state.skipped === MAX_SKIPPED) return Infinity
    state.skipped++
    state.lastSkipped = offset
    return 'skip'
  }

  /** Whether the partition has skipped records of this key. */
  hasSkipped(key: string): boolean {
    return this.keys.get(key)?.skippedFrom !== undefined
  }

  /** Whether the partition will go back to a skipped record before this offset. */
  hasSkippedBefore(offset: number): boolean {
    return this.skippedKeys > 0 && [...this.keys.values()].some(({ skippedFrom = Infinity }) => skippedFrom < offset)
  }

  /**
   * Call it when one of the key's records is settled. Returns the offset of its first skipped record, if none is in
   * flight any more.
   */
  settle(key: string, now: number): number | undefined {
    const state = this.keys.get(key)
    if (state === undefined) return undefined
    state.settledAt = now
    if (--state.inFlight > 0) return undefined
    this.keys.delete(key)
    if (state.skippedFrom !== undefined) this.skippedKeys--
    return state.skippedFrom
  }
}
