import { Fifo } from './fifo.js'
import type { Stored } from './stored.js'

/** One subscription's copy of a message. */
export interface Entry {
  readonly stored: Stored
  /** 0 if it never had to wait. */
  readonly dueAt: number
  deliveries: number
  /** Whether a consumer holds it. */
  out: boolean
}

/** The messages that are due and not yet acknowledged. If they are ordered, a key has one ready or out at a time. */
export class Backlog {
  size = 0
  bytes = 0
  private ready = new Fifo<Entry>()
  /** For each key, its entries in order. The first is ready or out. */
  private readonly lines = new Map<string | undefined, Fifo<Entry>>()

  constructor(private readonly ordered: boolean) {}

  add(entry: Entry): void {
    const { key, body } = entry.stored.message
    this.size++
    this.bytes += body.length
    if (this.ordered) {
      const line = this.lines.get(key) ?? new Fifo<Entry>()
      this.lines.set(key, line)
      line.push(entry)
      if (line.size > 1) return
    }
    this.ready.push(entry)
  }

  /** The entry to hand out next. */
  peek(): Entry | undefined {
    return this.ready.peek()
  }

  /** That entry is out now. */
  shift(): void {
    this.ready.shift()
  }

  /** An entry that was out is ready again. */
  putBack(entry: Entry): void {
    this.ready.push(entry)
  }

  /** Removes an entry that is out, which makes the next of its key ready. */
  finish(entry: Entry): void {
    const { key, body } = entry.stored.message
    this.size--
    this.bytes -= body.length
    const line = this.lines.get(key)
    if (line === undefined) return
    const wasFirst = line.peek() === entry
    line.delete(entry)
    const next = line.peek()
    if (next === undefined) this.lines.delete(key)
    else if (wasFirst) this.ready.push(next)
  }

  /** Removes an entry that is not out. */
  drop(entry: Entry): void {
    const first = this.lines.get(entry.stored.message.key)?.peek() ?? entry
    if (first === entry) this.ready.delete(entry)
    this.finish(entry)
  }

  /** Removes and returns all entries. None may be out. */
  clear(): Entry[] {
    const all = this.ordered ? [...this.lines.values()].flatMap((line) => [...line]) : [...this.ready]
    this.ready = new Fifo()
    this.lines.clear()
    this.size = this.bytes = 0
    return all
  }
}
