import type { Channel, Position } from 'waybill/transport'
import { Fifo } from './fifo.js'
import { BUFFER_LIMIT, type Size, type Stored } from './stored.js'

/** A channel. For a durable event it also keeps the newest events, for replays. */
export class Log {
  private readonly events = new Fifo<Stored>()
  private bytes = 0
  private readonly capped: boolean
  private readonly limit: Size

  constructor(readonly channel: Channel) {
    const { maxMessages, maxBytes } = channel
    this.capped = maxMessages !== undefined || maxBytes !== undefined
    this.limit = this.capped ? { messages: maxMessages ?? Infinity, bytes: maxBytes ?? Infinity } : BUFFER_LIMIT
  }

  /** Returns the events that a cap displaced, which groups lose too. Without a cap, trimming the log affects only replays. */
  append(event: Stored): Stored[] {
    this.events.push(event)
    this.bytes += event.message.body.length
    const removed: Stored[] = []
    while (this.events.size > this.limit.messages || this.bytes > this.limit.bytes) {
      const oldest = this.events.peek()
      if (oldest === undefined || oldest === event) break
      this.events.shift()
      this.bytes -= oldest.message.body.length
      removed.push(oldest)
    }
    return this.capped ? removed : []
  }

  since(position: Position): Stored[] {
    const all = [...this.events]
    if (position === 'beginning') return all
    const first = all.findIndex(({ storedAt }) => storedAt >= position)
    return first === -1 ? [] : all.slice(first)
  }
}
