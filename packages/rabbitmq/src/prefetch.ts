import type { Intake } from '@waybill/core/transport'

/** The most that `basic.qos` can say. */
const MAX_PREFETCH = 65_535

/** AMQP limits a consumer by count alone. This works out the count that keeps to a window's bytes. */
export class Prefetch {
  private count: number
  private seen = 0
  private largest = 0

  constructor(private readonly window: Intake['window']) {
    this.count = this.affordable()
  }

  /** Notes a delivery. True when messages have become so much smaller that a new consumer is worth starting. */
  observe(bytes: number): boolean {
    this.largest = Math.max(this.largest, bytes)
    if (++this.seen < this.count) return false
    const affordable = this.affordable()
    if (affordable > this.count && affordable >= Math.min(2 * this.count, this.window.messages)) return true
    this.seen = 0
    this.largest = bytes
    return false
  }

  /** The prefetch of the next consumer. */
  renew(): number {
    this.count = this.affordable()
    this.seen = 0
    this.largest = 0
    return this.count
  }

  /** Half the bytes, because the consumer before may still hold the other half. */
  private affordable(): number {
    const byBytes = Math.floor(this.window.bytes / 2 / Math.max(1, this.largest))
    return Math.max(1, Math.min(byBytes, this.window.messages, MAX_PREFETCH))
  }
}
