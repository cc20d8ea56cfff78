import { deferred, ignore, unlessAborted, type Deferred } from '../support/async.js'
import type { Intake } from './consumer.js'

/** Counts what a consumer holds against its intake's window. */
export class Window {
  private messages = 0
  private bytes = 0
  private opened: Deferred<void> | undefined

  constructor(private readonly limit: Intake['window']) {}

  /** How many more messages may be taken now. */
  get room(): number {
    return this.bytes >= this.limit.bytes ? 0 : Math.max(0, this.limit.messages - this.messages)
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
    if (this.room === 0) return
    this.opened?.resolve()
    this.opened = undefined
  }

  /** Resolves when there is room, or when `signal` aborts. */
  async waitForRoom(signal: AbortSignal): Promise<void> {
    while (this.room === 0 && !signal.aborted) {
      await unlessAborted((this.opened ??= deferred()).promise, signal).catch(ignore)
    }
  }
}
