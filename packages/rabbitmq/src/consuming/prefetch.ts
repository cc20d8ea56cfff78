import type { Intake } from 'waybill/transport'

/** The highest count that `basic.qos` can carry. */
const MAX_PREFETCH = 65_535

/** A new consumer costs two round trips to the queue's log, so the count changes only by at least this factor. */
const STEP = 1.5

/** AMQP limits a consumer by count alone. This works out a count that keeps within a window's messages and bytes. */
export class Prefetch {
  private count: number
  private seen = 0
  private largest = 0

  constructor(private readonly window: Intake['window']) {
    this.count = this.countThatFits()
  }

  /** Whether the window has shrunk so much that a new consumer is worth starting. */
  get excessive(): boolean {
    return this.count >= STEP * this.window.messages
  }

  /** Records a delivery. True when the window has grown, or messages have shrunk, enough for a new consumer. */
  observe(bytes: number): boolean {
    this.largest = Math.max(this.largest, bytes)
    if (++this.seen < this.count) return false
    if (this.countThatFits() >= STEP * this.count) return true
    this.seen = 0
    this.largest = bytes
    return false
  }

  /** The prefetch of the next consumer. */
  renew(): number {
    this.count = this.countThatFits()
    this.seen = 0
    this.largest = 0
    return this.count
  }

  /** Half the bytes, because the previous consumer may still hold the other half. */
  private countThatFits(): number {
    const byBytes = Math.floor(this.window.bytes / 2 / Math.max(1, this.largest))
    return Math.max(1, Math.min(byBytes, this.window.messages, MAX_PREFETCH))
  }
}
