import type { Channel, ReceivedMessage } from '@waybill/core/transport'
import { randomUUID } from 'node:crypto'
import { Fifo } from './fifo.js'

export interface Entry {
  readonly brokerId: string
  readonly message: ReceivedMessage
  redeliveries: number
  /** Those that wait behind it. On an unordered channel, none. */
  readonly line: Fifo<Entry> | undefined
}

/** A consumer, as its queue sees it. */
export interface Reader {
  /** Takes the entry if it has room. */
  offer(entry: Entry): boolean
  /** A message is due at this time. */
  wakeAt(time: number): void
  queueDeleted(): void
}

/** One subscription's messages. A key has one message out at a time, so its order holds among any number of readers. */
export class Queue {
  private readonly ready = new Fifo<Entry>()
  private readonly lines = new Map<string | undefined, Fifo<Entry>>()
  private waiting: { readonly dueAt: number; readonly message: ReceivedMessage }[] = []
  private readonly readers = new Fifo<Reader>()
  /** A queue that is created again, or by the next process, counts from 1 again. */
  private readonly instance = randomUUID()
  private sequence = 0
  private scheduled = false

  constructor(readonly channel: Channel) {}

  push(message: ReceivedMessage): void {
    const busy = this.lines.get(message.key)
    const line = busy ?? (this.channel.ordered ? new Fifo<Entry>() : undefined)
    const entry = { brokerId: `${this.instance}/${++this.sequence}`, message, line, redeliveries: 0 }
    if (busy !== undefined) {
      busy.push(entry)
      return
    }
    if (line !== undefined) this.lines.set(message.key, line)
    this.putBack(entry)
  }

  /** The readers own the timers, so that a queue which nobody reads keeps no process alive. */
  defer(message: ReceivedMessage, dueAt: number): void {
    this.waiting.push({ dueAt, message })
    for (const reader of this.readers) reader.wakeAt(dueAt)
  }

  /** Makes ready what is due, and returns when the next message will be. */
  wake(now: number): number {
    const due = this.waiting.filter(({ dueAt }) => dueAt <= now)
    this.waiting = this.waiting.filter(({ dueAt }) => dueAt > now)
    for (const { message } of due) this.push(message)
    return this.waiting.reduce((soonest, { dueAt }) => Math.min(soonest, dueAt), Infinity)
  }

  remove({ message, line }: Entry): void {
    const next = line?.shift()
    if (next === undefined) this.lines.delete(message.key)
    else this.ready.push(next)
    this.schedule()
  }

  putBack(entry: Entry): void {
    this.ready.push(entry)
    this.schedule()
  }

  join(reader: Reader): void {
    this.readers.push(reader)
    this.schedule()
  }

  leave(reader: Reader): void {
    this.readers.delete(reader)
  }

  delete(): void {
    for (const reader of [...this.readers]) reader.queueDeleted()
  }

  /** In a later turn of the event loop, as a real broker would: a busy queue must not starve timers and I/O. */
  private schedule(): void {
    if (this.scheduled) return
    this.scheduled = true
    setImmediate(() => {
      this.scheduled = false
      this.deal()
    })
  }

  private deal(): void {
    for (let refusals = 0; refusals < this.readers.size;) {
      const entry = this.ready.peek()
      if (entry === undefined) return
      const taken = this.readers.rotate()?.offer(entry) === true
      if (taken) this.ready.shift()
      refusals = taken ? 0 : refusals + 1
    }
  }
}
