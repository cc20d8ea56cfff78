/** A key that has settled nothing for this long no longer keeps the reader waiting. */
export const STUCK_MS = 1000

/** What is passed over must be fetched again, each time that the key catches up. This bounds the waste. */
const MAX_SKIPPED = 10_000

interface Share {
  held: number
  movedAt: number
  skipped: number
  skippedFrom: number | undefined
  lastSkipped: number
}

/**
 * Keeps one key's backlog from filling the window. A key holds no more than the room that it leaves for others. If it
 * is stuck there, the reader passes over its further records, and goes back for them when the held ones are settled.
 */
export class KeyShares {
  private readonly shares = new Map<string, Share>()
  /** How many keys the reader will have to go back for. */
  owed = 0

  /** What to do with a key's next record. A number is the time at which to ask again, unless something settles first. */
  admit(key: string, offset: number, room: number, now: number): 'deliver' | 'skip' | number {
    const share = this.shares.get(key)
    if (share === undefined) {
      this.shares.set(key, { held: 1, movedAt: now, skipped: 0, skippedFrom: undefined, lastSkipped: -1 })
      return 'deliver'
    }
    if (share.skippedFrom === undefined) {
      if (share.held < room) {
        share.held++
        return 'deliver'
      }
      if (now < share.movedAt + STUCK_MS) return share.movedAt + STUCK_MS
      share.skippedFrom = offset
      this.owed++
    }
    // The reader may have gone back for another key.
    if (offset <= share.lastSkipped) return 'skip'
    if (share.skipped === MAX_SKIPPED) return Infinity
    share.skipped++
    share.lastSkipped = offset
    return 'skip'
  }

  /** Whether the reader has passed over records of this key. */
  owes(key: string): boolean {
    return this.shares.get(key)?.skippedFrom !== undefined
  }

  /** Counts one of the key's records out. Returns the offset to go back to, if it is time for that. */
  settle(key: string, now: number): number | undefined {
    const share = this.shares.get(key)
    if (share === undefined) return undefined
    share.movedAt = now
    if (--share.held > 0) return undefined
    this.shares.delete(key)
    if (share.skippedFrom !== undefined) this.owed--
    return share.skippedFrom
  }
}
