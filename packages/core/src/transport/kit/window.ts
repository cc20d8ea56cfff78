import { deferred } from '../../support/async.js'
import { LinkedList } from '../../support/linked-list.js'
import type { Intake } from '../spi/consumer.js'

/** Counts what a consumer holds against its intake's window. */
export class Window {
  private messages = 0
  private bytes = 0
  private readonly waiters = new LinkedList<() => void>()

  /** With a `leastShare`, `room` is 0 until that share of the window is free, so that fewer requests refill it. */
  constructor(
    private readonly limit: Intake['window'],
    private readonly leastShare = 0,
  ) {}

  /** How many more messages may be taken now. */
  get room(): number {
    const { messages, bytes } = this.limit
    const free = messages - this.messages
    return this.bytes >= bytes || free < this.leastShare * messages ? 0 : free
  }

  /** Counts one message in. */
  enter(bytes: number): void {
    this.messages++
    this.bytes += bytes
  }

  /** Counts one message out. */
  leave(bytes: number): void {
    this.messages--
    this.bytes -= bytes
    if (this.waiters.size === 0 || this.room === 0) return
    for (const wake of this.waiters.clear()) wake()
  }

  /** Resolves when there is room, or when `signal` aborts. */
  async waitForRoom(signal: AbortSignal): Promise<void> {
    while (this.room === 0 && !signal.aborted) {
      // Each wait has its own promise, since a shared one would keep every aborted wait in memory.
      const { promise, resolve } = deferred()
      const wake = (): void => resolve()
      const node = this.waiters.add(wake)
      signal.addEventListener('abort', wake)
      await promise
      signal.removeEventListener('abort', wake)
      node.remove()
    }
  }
}
