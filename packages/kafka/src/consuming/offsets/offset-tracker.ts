import type { BatchFingerprint } from '../../client/index.js'
import { furthestOf, rangesFit, rewound, type Checkpoint } from './checkpoint.js'
import { addFingerprint } from './fingerprints.js'

/** Which offsets of one partition are finished, and which are in the core's hands. */
export class OffsetTracker implements Checkpoint {
  /** The first unfinished offset. */
  offset: number
  readonly finished: number[]
  readonly fingerprints: BatchFingerprint[]
  /** The offset of the last commit that the broker confirmed. */
  storedOffset: number
  /** Whether something was finished since the last commit began. */
  changed = false
  /** The offset after the last one that is finished or was held. */
  furthest: number
  /** How many owners before this one vanished without committing past where this one began. */
  crashedOwners: number
  private readonly inFlight = new Set<number>()
  private readonly inheritedAt: number
  private delivering = false
  private successor: OffsetTracker | undefined

  constructor(checkpoint: Checkpoint) {
    const { offset, finished, owners = 0, fingerprints = [] } = checkpoint
    this.inheritedAt = this.storedOffset = offset
    this.crashedOwners = owners
    this.offset = offset
    this.finished = [...finished]
    this.fingerprints = [...fingerprints]
    this.furthest = furthestOf(checkpoint)
  }

  get owners(): number {
    return (this.offset === this.inheritedAt ? this.crashedOwners : 0) + (this.delivering ? 1 : 0)
  }

  /** Only progress that the broker has stored clears the count: the next record may kill us before any other is. */
  committed(offset: number): void {
    this.storedOffset = offset
    if (offset !== this.inheritedAt) this.crashedOwners = 0
  }

  /** Counts this owner in, or out again when it leaves cleanly. */
  setDelivering(delivering: boolean): void {
    this.changed ||= delivering !== this.delivering
    this.delivering = delivering
  }

  /** Notes a batch of the log. It goes with the next commit, and asks for one if it is `urgent`. */
  addFingerprint(fingerprint: BatchFingerprint, urgent = false): void {
    addFingerprint(this.fingerprints, fingerprint)
    this.changed ||= urgent
  }

  /**
   * The ledger for a log that is as it was read only before `sameBefore`. It knows nothing from `target` on. Held records
   * before that stay held, so that they are not delivered a second time.
   */
  truncated(target: number, sameBefore: number): OffsetTracker {
    const fingerprints = this.fingerprints.filter(({ next }) => next <= sameBefore)
    const successor = (this.successor = new OffsetTracker({ ...rewound(this, target), fingerprints }))
    for (const offset of this.inFlight) {
      if (offset < target) successor.markInFlight(offset)
      else this.inFlight.delete(offset)
    }
    successor.storedOffset = Math.min(this.storedOffset, sameBefore, successor.offset)
    successor.changed = true
    return successor
  }

  get hasInFlight(): boolean {
    return this.inFlight.size > 0
  }

  /** Whether the record at this offset has still to be delivered. */
  needsDelivery(offset: number): boolean {
    return offset >= this.offset && this.edgesUpTo(offset) % 2 === 0 && !this.inFlight.has(offset)
  }

  /**
   * Whether the offsets from `from` to before `to` may be finished and the one at `to` held. They may if a commit can
   * still record all that is finished, in whichever order the held records end.
   */
  hasRoomFor(from: number, to: number): boolean {
    // What joins the finished start adds no range, so the first unfinished record can always go.
    if (from <= this.offset) return true
    const ranges = this.finished.length / 2 + this.inFlight.size + 2
    return rangesFit(ranges, Math.max(this.furthest, to + 1) - this.offset)
  }

  markInFlight(offset: number): void {
    this.inFlight.add(offset)
    this.furthest = Math.max(this.furthest, offset + 1)
  }

  /** Takes a held record back, finished or not. */
  settle(offset: number, finished: boolean): void {
    if (this.inFlight.delete(offset)) this.successor?.settle(offset, finished)
    if (finished) this.finish(offset, offset + 1)
  }

  /** Marks the offsets from `from` to before `to`, some of which may be finished already. */
  finish(from: number, to: number): void {
    if (to <= Math.max(from, this.offset)) return
    this.changed = true
    this.furthest = Math.max(this.furthest, to)
    if (from <= this.offset && this.finished.length === 0) {
      this.offset = to
      return
    }
    // An odd count of edges means inside a range, which the new one then joins.
    const before = this.edgesUpTo(from - 1)
    const through = this.edgesUpTo(to)
    const edges = before % 2 === 0 ? [from] : []
    if (through % 2 === 0) edges.push(to)
    this.finished.splice(before, through - before, ...edges)
    if (from <= this.offset) this.offset = this.finished.splice(0, 2)[1] as number
  }

  private edgesUpTo(offset: number): number {
    let low = 0
    let high = this.finished.length
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((this.finished[middle] as number) <= offset) low = middle + 1
      else high = middle
    }
    return low
  }
}
