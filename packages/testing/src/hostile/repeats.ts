import type { Delivery } from '@waybill/core/internal'

/** How many of a key's latest messages may run again. */
export const LONGEST_TAIL = 3

/** A message as the broker has stored it. */
export type Original = Pick<Delivery, 'message' | 'brokerId'>

type Key = string | undefined

/** Tracks which messages of one subscription have been repeated, and which repeats are still to come. */
export class Repeats {
  private readonly repeated = new Set<string>()
  /** For each key, its latest messages that succeeded in a row, or that were parked in a row. */
  private readonly tails = new Map<Key, Original[]>()
  /** By the broker's id of a delivery: the messages to deliver in its place before it is acknowledged. */
  private readonly pending = new Map<string | undefined, Original[]>()
  /** The ref of each parked key's dead letter. */
  private readonly letters = new Map<Key, string>()
  private shown = false

  constructor(private readonly ordered: boolean) {}

  /** True until the subscription has had a repeat. On an ordered one, that must be a repeat of several messages. */
  get overdue(): boolean {
    return !this.shown
  }

  /**
   * Records a message that succeeded or was parked, and schedules a repeat of the last `length` messages of its key.
   * False if it schedules none.
   */
  finished({ message, brokerId }: Original, length: number): boolean {
    const tail = [...(this.tails.get(message.key) ?? []), { message, brokerId }].slice(-LONGEST_TAIL)
    if (this.ordered) this.tails.set(message.key, tail)
    const identity = identityOf(message)
    if (length === 0 || this.repeated.has(identity)) return false
    const again = tail.slice(-length)
    this.repeated.add(identity)
    this.pending.set(brokerId, again)
    this.shown ||= !this.ordered || again.length > 1
    return true
  }

  /**
   * Forgets a key's latest messages after a failure. A repeated sequence may skip none, and a failed one must not fail
   * again.
   */
  breakTail(key: Key): void {
    this.tails.delete(key)
  }

  isParked(key: Key): boolean {
    return this.letters.has(key)
  }

  /** While a key is parked its dead letter can be repeated too, since the store has that and nothing runs. */
  parked(key: Key, ref: string): void {
    this.letters.set(key, ref)
    this.breakTail(key)
  }

  /** Drops the key's repeats, since a letter that came again after its purge would fail again. */
  unparked(ref: string): void {
    for (const [key, letter] of this.letters) {
      if (letter !== ref) continue
      this.letters.delete(key)
      this.breakTail(key)
      for (const again of this.pending.values()) if (again[0]?.message.key === key) again.length = 0
    }
  }

  /** The repeats that are left for this delivery, in an array that the caller shifts. `undefined` if it has none. */
  of(brokerId: string | undefined): Original[] | undefined {
    return this.pending.get(brokerId)
  }

  end(brokerId: string | undefined): void {
    this.pending.delete(brokerId)
  }
}

/** Two types of a channel may use one id, and a request that is asked again is another message. */
export function identityOf({ type, id, replyTo }: Original['message']): string {
  return JSON.stringify([type, id, replyTo])
}
