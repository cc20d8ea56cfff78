import type { ReceivedMessage } from '@waybill/core/internal'

/** How many of a key's latest messages may run again. */
export const LONGEST_TAIL = 3

/** Tracks which messages of one subscription have been repeated, and which repeats are still to come. */
export class Repeats {
  private readonly repeated = new Set<string | undefined>()
  /** For each key, its latest messages that succeeded in a row. */
  private readonly tails = new Map<string | undefined, ReceivedMessage[]>()
  /**
   * By the broker's id of a delivery: the messages to deliver in its place, one at a time, before it is acknowledged.
   */
  private readonly pending = new Map<string | undefined, ReceivedMessage[]>()
  private shown = false

  constructor(private readonly ordered: boolean) {}

  /** True until the subscription has had a repeat. On an ordered one, that must be a repeat of several messages. */
  get overdue(): boolean {
    return !this.shown
  }

  /** Records a success, and schedules a repeat of the last `length` messages of its key. False if it schedules none. */
  succeeded(brokerId: string | undefined, message: ReceivedMessage, length: number): boolean {
    const tail = [...(this.tails.get(message.key) ?? []), message].slice(-LONGEST_TAIL)
    if (this.ordered) this.tails.set(message.key, tail)
    if (length === 0 || this.repeated.has(message.id)) return false
    const again = tail.slice(-length)
    this.repeated.add(message.id)
    this.pending.set(brokerId, again)
    this.shown ||= !this.ordered || again.length > 1
    return true
  }

  /**
   * Forgets a key's latest messages after a failure. A repeated sequence may skip none, and a failed one must not fail
   * again.
   */
  breakTail({ key }: ReceivedMessage): void {
    this.tails.delete(key)
  }

  /** The repeats that are left for this delivery, in an array that the caller shifts. `undefined` if it has none. */
  of(brokerId: string | undefined): ReceivedMessage[] | undefined {
    return this.pending.get(brokerId)
  }

  end(brokerId: string | undefined): void {
    this.pending.delete(brokerId)
  }
}
