import { Fifo } from './fifo.js'
import type { Stored } from './stored.js'

/** One subscription's copy of a message. */
export interface QueueEntry {
  readonly stored: Stored
  /** 0 if it never had to wait. */
  readonly dueAt: number
  deliveries: number
  /** Whether a consumer holds it. */
  inFlight: boolean
}

/** The messages that are due and not yet acknowledged. If they are ordered, a key has one ready or in flight at a time. */
export class Backlog {
  size = 0
  bytes = 0
  private ready = new Fifo<QueueEntry>()
  /** For each key, its entries in order. The first is ready or in flight. */
  private readonly byKey = new Map<string | undefined, Fifo<QueueEntry>>()

  constructor(private readonly ordered: boolean) {}

  add(entry: QueueEntry): void {
    const { key, body } = entry.stored.message
    this.size++
    this.bytes += body.length
    if (this.ordered) {
      const ofKey = this.byKey.get(key) ?? new Fifo<QueueEntry>()
      this.byKey.set(key, ofKey)
      ofKey.push(entry)
      if (ofKey.size > 1) return
    }
    this.ready.push(entry)
  }

  /** Counts an unordered entry that goes straight to a consumer. */
  addInFlight(entry: QueueEntry): void {
    this.size++
    this.bytes += entry.stored.message.body.length
  }

  /** The entry to hand out next. */
  peek(): QueueEntry | undefined {
    return this.ready.peek()
  }

  /** Call when the entry that `peek` gave has been delivered. */
  shift(): void {
    this.ready.shift()
  }

  /** Makes an entry that was in flight ready again. */
  putBack(entry: QueueEntry): void {
    this.ready.push(entry)
  }

  /** Removes an entry that is in flight, which makes the next of its key ready. */
  finish(entry: QueueEntry): void {
    const { key, body } = entry.stored.message
    this.size--
    this.bytes -= body.length
    const ofKey = this.byKey.get(key)
    if (ofKey === undefined) return
    const wasFirst = ofKey.peek() === entry
    ofKey.delete(entry)
    const next = ofKey.peek()
    if (next === undefined) this.byKey.delete(key)
    else if (wasFirst) this.ready.push(next)
  }

  /** Removes an entry that is not in flight. */
  drop(entry: QueueEntry): void {
    const first = this.byKey.get(entry.stored.message.key)?.peek() ?? entry
    if (first === entry) this.ready.delete(entry)
    this.finish(entry)
  }

  /** Removes and returns all entries. None may be in flight. */
  clear(): QueueEntry[] {
    const all = this.ordered ? [...this.byKey.values()].flatMap((ofKey) => [...ofKey]) : [...this.ready]
    this.ready = new Fifo()
    this.byKey.clear()
    this.size = this.bytes = 0
    return all
  }
}
