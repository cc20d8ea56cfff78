/** Each partition gets about this many turns a second, unless it gets fewer messages than that. */
const TURNS_PER_SECOND = 8
const LONGEST_TURN = 1000

/**
 * Spreads one channel's messages without a key over its partitions in turns. At a low rate a turn is one message, so that
 * a burst of slow jobs reaches all workers. At a high rate turns are longer, so that a batch goes to few partitions,
 * each of which costs the broker a write and, with one replica, a sync.
 */
export class PartitionRotation {
  private inTurn = 0
  /** A count of messages that decays to about those of the last second. */
  private recent = 0
  private countedAt = -Infinity

  constructor(private turn: number) {}

  /** `now` is on the monotonic clock. */
  next(partitions: number, now: number): number {
    if (now !== this.countedAt) this.recent *= Math.exp((this.countedAt - now) / 1000)
    this.countedAt = now
    const length = Math.min(LONGEST_TURN, ++this.recent / (TURNS_PER_SECOND * partitions))
    if (this.inTurn >= length) {
      this.turn++
      this.inTurn = 0
    }
    this.inTurn++
    return this.turn % partitions
  }
}
