/** A key that has settled nothing for this long no longer keeps the reader waiting. */
export const STUCK_MS = 1000

/** What is passed over must be fetched again, each time that the key catches up. This bounds the waste. */
const MAX_SKIPPED = 10_000

interface KeyState {
  inFlight: number
  settledAt: number
  skipped: number
  skippedFrom: number | undefined
  lastSkipped: number
}

/**
 * Keeps one key's backlog from filling the window. A key holds no more than the room that it leaves for others. If it
 * is stuck there, the reader passes over its further records, and goes back for them when the held ones are settled.
 */
export class PerKeyQuota {
  private readonly keys = new Map<string, KeyState>()
  /** How many keys the reader will have to go back for. */
  skippedKeys = 0

  /** What to do with a key's next record. A number is the time at which to ask again, unless something settles first. */
  admit(key: string, offset: number, room: number, now: number): 'deliver' | 'skip' | number {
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
    // The reader may have gone back for another key.
    if (offset <= state.lastSkipped) return 'skip'
    if (state.skipped === MAX_SKIPPED) return Infinity
    state.skipped++
    state.lastSkipped = offset
    return 'skip'
  }

  /** Whether the reader has passed over records of this key. */
  hasSkipped(key: string): boolean {
    return this.keys.get(key)?.skippedFrom !== undefined
  }

  /** Counts one of the key's records out. Returns the offset to go back to, if it is time for that. */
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
