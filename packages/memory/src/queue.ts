import { LinkedList, type Channel, type Clock } from 'waybill/transport'
import { scheduler } from 'node:timers/promises'
import TinyQueue from 'tinyqueue'
import { Backlog, QueueEntry, type KeyHolder } from './backlog.js'
import { Fifo } from './fifo.js'
import { BUFFER_LIMIT, type Stored } from './stored.js'

/** A consumer, as its queue sees it. */
export interface QueueConsumer extends KeyHolder {
  /** Whether it wants messages that are not yet due. */
  readonly takesWaiting: boolean
  readonly hasRoom: boolean
  /** Asks the consumer to call the queue's `wake` at this time, when a message is due. */
  wakeAt(time: number): void
  gap(detail: string): void
  queueDeleted(): void
}

/** One subscription's messages, shared out among any number of consumers. */
export class Queue {
  private readonly backlog: Backlog
  private readonly waiting = new TinyQueue<QueueEntry>(
    [],
    (a, b) => a.dueAt - b.dueAt || a.stored.offset - b.stored.offset,
  )
  private readonly unhandled = new LinkedList<QueueEntry>()
  /** The unhandled entries of a channel with a cap, which can displace them. */
  private readonly displaceable: Map<Stored, QueueEntry> | undefined
  private readonly readers = new Fifo<QueueConsumer>()
  /** Counts paused consumers too, which are not among the `readers`. */
  private consumers = 0
  private lastUse: { readonly clock: Clock; readonly time: number }
  /** A gap is reported once, and the next only after the readers have caught up. */
  private gap: 'none' | 'unreported' | 'reported' = 'none'
  private scheduled = false

  constructor(
    readonly channel: Channel,
    clock: Clock,
    private readonly lingerMs: number = Infinity,
  ) {
    this.backlog = new Backlog(channel.ordered)
    this.lastUse = { clock, time: clock.monotonic() }
    if ((channel.maxMessages ?? channel.maxBytes) !== undefined) this.displaceable = new Map()
  }

  get active(): boolean {
    return this.consumers > 0
  }

  get isBroadcast(): boolean {
    return this.lingerMs !== Infinity
  }

  /** How many messages are not yet acknowledged. */
  get unfinished(): number {
    return this.unhandled.size
  }

  /** Whether it has been without a consumer for longer than it may linger. */
  get abandoned(): boolean {
    return !this.active && this.lastUse.clock.monotonic() - this.lastUse.time > this.lingerMs
  }

  /** Whether a command's queue is at its cap. */
  get full(): boolean {
    const { maxMessages = Infinity, maxBytes = Infinity } = this.channel
    return this.backlog.size >= maxMessages || this.backlog.bytes >= maxBytes
  }

  /** All that is not yet acknowledged. */
  entries(): QueueEntry[] {
    return this.unhandled.items()
  }

  /** The consumers own the timers, so that a queue which nobody reads keeps no process alive. */
  push(stored: Stored, dueAt: number = stored.message.dueAt ?? 0): void {
    const waits = dueAt > stored.storedAt && !this.channel.ordered
    const entry = new QueueEntry(stored, waits ? dueAt : 0)
    entry.node = this.unhandled.add(entry)
    this.displaceable?.set(stored, entry)
    if (waits) {
      this.waiting.push(entry)
      for (const reader of this.readers) {
        reader.wakeAt(dueAt)
        if (reader.takesWaiting) this.schedule()
      }
      return
    }
    this.backlog.add(entry)
    if (this.channel.transient) this.dropOverflow()
    this.schedule()
  }

  /** Makes ready what is due, and returns when the next message will be. */
  wake(now: number): number {
    for (let next = this.waiting.peek(); next !== undefined; next = this.waiting.peek()) {
      if (next.dueAt > now) return next.dueAt
      this.waiting.pop()
      this.backlog.add(next)
      this.schedule()
    }
    return Infinity
  }

  /** Adds past events to those that are still unhandled, all in the order in which they were stored. */
  replay(events: readonly Stored[]): void {
    const unhandled = new Set(this.entries().map(({ stored }) => stored))
    for (const event of events) if (!unhandled.has(event)) this.push(event)
    const entries = this.backlog.clear().sort((a, b) => a.stored.offset - b.stored.offset)
    for (const entry of entries) this.backlog.add(entry)
  }

  /** A cap has displaced this event. It stays if it was delayed or has been delivered. */
  displace(event: Stored): void {
    const entry = this.displaceable?.get(event)
    if (entry?.deliveries === 0 && event.message.dueAt === undefined) this.drop(entry)
  }

  finish(entry: QueueEntry): void {
    this.forget(entry)
    this.backlog.finish(entry)
    this.schedule()
  }

  putBack(entry: QueueEntry): void {
    this.backlog.putBack(entry)
    this.schedule()
  }

  join(reader: QueueConsumer): void {
    this.consumers++
    this.readers.push(reader)
    this.schedule()
  }

  pause(reader: QueueConsumer): void {
    this.readers.delete(reader)
  }

  leave(clock: Clock): void {
    this.consumers--
    this.lastUse = { clock, time: clock.monotonic() }
    if (!this.active && this.gap === 'reported') this.gap = 'none'
  }

  delete(): void {
    for (const reader of [...this.readers]) reader.queueDeleted()
  }

  private forget({ stored, node }: QueueEntry): void {
    node?.remove()
    this.displaceable?.delete(stored)
  }

  private dropOverflow(): void {
    while (this.backlog.size > BUFFER_LIMIT.messages || this.backlog.bytes > BUFFER_LIMIT.bytes) {
      const oldest = this.backlog.peek()
      if (oldest === undefined) return
      this.drop(oldest)
    }
  }

  private drop(entry: QueueEntry): void {
    this.forget(entry)
    this.backlog.drop(entry)
    if (this.gap === 'none') this.gap = 'unreported'
    this.schedule()
  }

  /**
   * Delivers in a later turn of the event loop, so that a busy queue does not starve timers and I/O. Test runners fake
   * `setImmediate`, but not `scheduler.yield`.
   */
  private schedule(): void {
    if (this.scheduled) return
    this.scheduled = true
    void scheduler.yield().then(() => {
      this.scheduled = false
      this.reportGap()
      this.dispatch()
      this.backlog.continueKeys()
      this.dispatchWaiting()
    })
  }

  private reportGap(): void {
    const reader = this.readers.peek()
    if (this.gap === 'unreported' && reader !== undefined) {
      this.gap = 'reported'
      reader.gap(`the ${this.channel.transient ? 'buffer' : 'channel'} was full, so its oldest messages were dropped`)
    }
    if (this.gap === 'reported' && this.backlog.size === 0) this.gap = 'none'
  }

  private dispatch(): void {
    for (let refusals = 0; refusals < this.readers.size;) {
      const entry = this.backlog.peek()
      if (entry === undefined) return
      const reader = this.readers.rotate()
      if (reader?.hasRoom === true) {
        refusals = 0
        this.backlog.take(reader)
        reader.deliver(entry)
      } else refusals++
    }
  }

  /** Hands out messages that are not yet due. One that is given back stays ready, and the core defers it again. */
  private dispatchWaiting(): void {
    while (this.waiting.length > 0) {
      const reader = [...this.readers].find(({ takesWaiting, hasRoom }) => takesWaiting && hasRoom)
      const entry = reader && this.waiting.pop()
      if (entry === undefined) return
      this.backlog.addInFlight(entry)
      reader?.deliver(entry)
    }
  }
}
