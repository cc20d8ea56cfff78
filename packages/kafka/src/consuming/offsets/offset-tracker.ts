import type { BatchFingerprint } from '../../client/index.js'
import { furthestOf, rangesFit, rewound, UNREAD, type Checkpoint } from './checkpoint.js'
import { addFingerprint } from './fingerprints.js'

/**
 * Tracks which offsets of one partition are finished, and which are in flight: delivered to the core and not yet
 * settled.
 */
export class OffsetTracker implements Checkpoint {
  /** The first unfinished offset. */
  offset: number
  readonly finished: number[]
  readonly fingerprints: BatchFingerprint[]
  /** The offset of the last commit that the broker confirmed. */
  storedOffset: number
  /** Whether the broker is known to have a commit. */
  hasCommit: boolean
  /** Whether the checkpoint has changed since the last commit began. */
  changed = false
  /** The offset after the highest one that is finished or has been in flight. */
  furthest: number
  /** How many earlier owners crashed at the offset where this one began. It is each record's count of redeliveries. */
  crashedOwners: number
  private readonly inFlight = new Set<number>()
  private readonly inheritedAt: number
  private delivering = false
  private successor: OffsetTracker | undefined

  constructor(checkpoint: Checkpoint) {
    const { offset, finished, owners = 0, fingerprints = [] } = checkpoint
    this.inheritedAt = this.storedOffset = offset
    this.hasCommit = checkpoint !== UNREAD
    this.crashedOwners = owners
    this.offset = offset
    this.finished = [...finished]
    this.fingerprints = [...fingerprints]
    this.furthest = furthestOf(checkpoint)
  }

  get owners(): number {
    return (this.offset === this.inheritedAt ? this.crashedOwners : 0) + (this.delivering ? 1 : 0)
  }

  /**
   * Call it when the broker has stored a commit. Only stored progress clears `crashedOwners`, since the next record may
   * crash this process first.
   */
  committed(offset: number): void {
    this.storedOffset = offset
    this.hasCommit = true
    if (offset !== this.inheritedAt) this.crashedOwners = 0
  }

  /** Adds this process to the committed count of owners, or removes it when it leaves cleanly. */
  setDelivering(delivering: boolean): void {
    this.changed ||= delivering !== this.delivering
    this.delivering = delivering
  }

  /** The fingerprint goes out with the next commit. `urgent` asks for a commit even if nothing else changes. */
  addFingerprint(fingerprint: BatchFingerprint, urgent = false): void {
    addFingerprint(this.fingerprints, fingerprint)
    this.changed ||= urgent
  }

  /**
   * A new tracker for a log that has diverged at `sameBefore`, in which every offset from `target` on is unfinished.
   * Records in flight before `target` stay in flight, so that they are not delivered a second time.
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
   * Whether the offsets from `from` to before `to` may be finished, and the record at `to` delivered. They may if a
   * commit's metadata can still hold every finished range, in whichever order the records in flight end.
   */
  hasRoomFor(from: number, to: number): boolean {
    // These offsets extend the finished start and add no range, so the first unfinished record can always be delivered.
    if (from <= this.offset) return true
    const ranges = this.finished.length / 2 + this.inFlight.size + 2
    return rangesFit(ranges, Math.max(this.furthest, to + 1) - this.offset)
  }

  markInFlight(offset: number): void {
    this.inFlight.add(offset)
    this.furthest = Math.max(this.furthest, offset + 1)
  }

  /** Ends a record's time in flight. If it is not `finished`, it will be delivered again. */
  settle(offset: number, finished: boolean): void {
    if (this.inFlight.delete(offset)) this.successor?.settle(offset, finished)
    if (finished) this.finish(offset, offset + 1)
  }

  /** Marks the offsets from `from` to before `to` as finished. Some may be finished already. */
  finish(from: number, to: number): void {
    if (to <= Math.max(from, this.offset)) return
    this.changed = true
    this.furthest = Math.max(this.furthest, to)
    if (from <= this.offset && this.finished.length === 0) {
      this.offset = to
      return
    }
    // An offset with an odd count of edges before it lies inside a finished range, with which the new range merges.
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
