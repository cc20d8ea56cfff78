import type { ListNode } from 'waybill/transport'
import { Fifo } from './fifo.js'
import type { Stored } from './stored.js'

/** One subscription's copy of a message. */
export class QueueEntry {
  deliveries = 0
  /** The consumer that has it in flight. */
  holder: KeyHolder | undefined
  /** Its place among its queue's unhandled entries. */
  node: ListNode | undefined

  constructor(
    readonly stored: Stored,
    /** 0 if it never had to wait. */
    readonly dueAt: number,
  ) {}
}

/** A consumer, as the keys that it holds see it. */
export interface KeyHolder {
  /** Whether it takes another entry of a key that it holds. */
  readonly hasRoomForNext: boolean
  deliver(entry: QueueEntry): void
}

/** The entries of one key, in order. Either the first is ready, or one consumer holds the key. */
interface KeyQueue {
  readonly entries: Fifo<QueueEntry>
  holder: KeyHolder | undefined
  /** How many of the first entries the holder has had, and how many of those it has given back. */
  delivered: number
  returned: number
}

/** The messages that are due and not yet acknowledged. If they are ordered, one consumer at a time has those of a key. */
export class Backlog {
  size = 0
  bytes = 0
  private ready = new Fifo<QueueEntry>()
  private readonly byKey = new Map<string | undefined, KeyQueue>()
  /** The held keys that may have more entries for their holders. */
  private readonly continuing = new Set<KeyQueue>()

  constructor(private readonly ordered: boolean) {}

  add(entry: QueueEntry): void {
    const { key, body } = entry.stored.message
    this.size++
    this.bytes += body.length
    if (this.ordered) {
      const ofKey = this.byKey.get(key) ?? { entries: new Fifo(), holder: undefined, delivered: 0, returned: 0 }
      this.byKey.set(key, ofKey)
      ofKey.entries.push(entry)
      if (ofKey.holder !== undefined) this.continuing.add(ofKey)
      if (ofKey.entries.size > 1) return
    }
    this.ready.push(entry)
  }

  /** Counts an unordered entry that goes straight to a consumer. */
  addInFlight(entry: QueueEntry): void {
    this.size++
    this.bytes += entry.stored.message.body.length
  }

  /** The next entry that any consumer may take. */
  peek(): QueueEntry | undefined {
    return this.ready.peek()
  }

  /** Removes the entry that `peek` gave from those that are ready. Call it just before `holder` gets that entry. */
  take(holder: KeyHolder): void {
    const entry = this.ready.shift()
    const ofKey = entry && this.keyOf(entry)
    if (ofKey === undefined) return
    ofKey.holder = holder
    ofKey.delivered = 1
    this.continuing.add(ofKey)
  }

  /** Offers the later entries of the held keys to their holders. The keys take turns. */
  continueKeys(): void {
    for (const ofKey of this.continuing) {
      // An entry that was given back must come again before any later one.
      const next = ofKey.returned > 0 ? undefined : ofKey.entries.peek(ofKey.delivered)
      if (next !== undefined && ofKey.holder?.hasRoomForNext === false) continue
      this.continuing.delete(ofKey)
      if (next === undefined || ofKey.holder === undefined) continue
      this.continuing.add(ofKey)
      ofKey.delivered++
      ofKey.holder.deliver(next)
    }
  }

  /** Makes an entry that was in flight ready again. An ordered one waits until none of its key is in flight. */
  putBack(entry: QueueEntry): void {
    const ofKey = this.keyOf(entry)
    if (ofKey === undefined) this.ready.push(entry)
    else if (++ofKey.returned === ofKey.delivered) this.free(ofKey, entry)
  }

  /** Removes an entry that is in flight. */
  finish(entry: QueueEntry): void {
    const ofKey = this.remove(entry)
    if (ofKey !== undefined && --ofKey.delivered === ofKey.returned) this.free(ofKey, entry)
  }

  /** Removes an entry that is not in flight. If it is ordered, it must never have been delivered. */
  drop(entry: QueueEntry): void {
    const isReady = (this.keyOf(entry)?.entries.peek() ?? entry) === entry
    const ofKey = this.remove(entry)
    if (!isReady) return
    this.ready.delete(entry)
    if (ofKey !== undefined) this.free(ofKey, entry)
  }

  /** Removes and returns all entries. None may be in flight. */
  clear(): QueueEntry[] {
    const all = this.ordered ? [...this.byKey.values()].flatMap(({ entries }) => [...entries]) : [...this.ready]
    this.ready = new Fifo()
    this.byKey.clear()
    this.size = this.bytes = 0
    return all
  }

  private keyOf({ stored }: QueueEntry): KeyQueue | undefined {
    return this.byKey.get(stored.message.key)
  }

  private remove(entry: QueueEntry): KeyQueue | undefined {
    this.size--
    this.bytes -= entry.stored.message.body.length
    const ofKey = this.keyOf(entry)
    ofKey?.entries.delete(entry)
    return ofKey
  }

  /** Lets any consumer take the key of this entry. */
  private free(ofKey: KeyQueue, { stored }: QueueEntry): void {
    ofKey.holder = undefined
    ofKey.delivered = ofKey.returned = 0
    this.continuing.delete(ofKey)
    const first = ofKey.entries.peek()
    if (first === undefined) this.byKey.delete(stored.message.key)
    else this.ready.push(first)
  }
}
