import { addAnchor, type Anchor } from './fingerprints.js'
import { furthestOf, rewound, surelyFits, type Checkpoint } from './checkpoint.js'

/** Which offsets of one partition are finished, and which are in the core's hands. */
export class Ledger implements Checkpoint {
  /** The first unfinished offset. */
  offset: number
  readonly finished: number[]
  readonly anchors: Anchor[]
  /** The offset of the last commit that the broker confirmed. */
  storedOffset: number
  /** Whether something was finished since the last commit began. */
  changed = false
  /** The offset after the last one that is finished or was held. */
  furthest: number
  /** How many owners before this one vanished without committing past where this one began. */
  vanished: number
  private readonly held = new Set<number>()
  private readonly inheritedAt: number
  private present = false
  private successor: Ledger | undefined

  constructor(checkpoint: Checkpoint) {
    const { offset, finished, owners = 0, anchors = [] } = checkpoint
    this.inheritedAt = this.storedOffset = offset
    this.vanished = owners
    this.offset = offset
    this.finished = [...finished]
    this.anchors = [...anchors]
    this.furthest = furthestOf(checkpoint)
  }

  get owners(): number {
    return (this.offset === this.inheritedAt ? this.vanished : 0) + (this.present ? 1 : 0)
  }

  /** Only progress that the broker has stored clears the count: the next record may kill us before any other is. */
  committed(offset: number): void {
    this.storedOffset = offset
    if (offset !== this.inheritedAt) this.vanished = 0
  }

  /** Counts this owner in, or out again when it leaves cleanly. */
  setPresent(present: boolean): void {
    this.changed ||= present !== this.present
    this.present = present
  }

  /** Notes a batch of the log. It goes with the next commit, and asks for one if it is `urgent`. */
  anchor(anchor: Anchor, urgent = false): void {
    addAnchor(this.anchors, anchor)
    this.changed ||= urgent
  }

  /**
   * The ledger for a log that is as it was read only before `sameBefore`. It knows nothing from `target` on. Held records
   * before that stay held, so that they are not delivered a second time.
   */
  cut(target: number, sameBefore: number): Ledger {
    const anchors = this.anchors.filter(({ next }) => next <= sameBefore)
    const successor = (this.successor = new Ledger({ ...rewound(this, target), anchors }))
    for (const offset of this.held) {
      if (offset < target) successor.hold(offset)
      else this.held.delete(offset)
    }
    successor.storedOffset = Math.min(this.storedOffset, sameBefore, successor.offset)
    successor.changed = true
    return successor
  }

  get holding(): boolean {
    return this.held.size > 0
  }

  /** Whether the record at this offset has still to be delivered. */
  wants(offset: number): boolean {
    return offset >= this.offset && this.edgesUpTo(offset) % 2 === 0 && !this.held.has(offset)
  }

  /**
   * Whether the offsets from `from` to before `to` may be finished and the one at `to` held. They may if a commit can
   * still record all that is finished, in whichever order the held records end.
   */
  admits(from: number, to: number): boolean {
    // What joins the finished start adds no range, so the first unfinished record can always go.
    if (from <= this.offset) return true
    const ranges = this.finished.length / 2 + this.held.size + 2
    return surelyFits(ranges, Math.max(this.furthest, to + 1) - this.offset)
  }

  hold(offset: number): void {
    this.held.add(offset)
    this.furthest = Math.max(this.furthest, offset + 1)
  }

  /** Takes a held record back, finished or not. */
  settle(offset: number, finished: boolean): void {
    if (this.held.delete(offset)) this.successor?.settle(offset, finished)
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
