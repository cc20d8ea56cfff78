import type { Clock } from './clock.js'
import { LinkedList, type ListNode } from './linked-list.js'

class Deadline<Item> {
  constructor(
    readonly item: Item,
    readonly dueAt: number,
  ) {}
}

/** Gives many items the same time limit on one timer. They expire in the order in which they were added. */
export class Deadlines<Item> {
  private readonly waiting = new LinkedList<Deadline<Item>>()
  private cancel: (() => void) | undefined

  constructor(
    private readonly clock: Clock,
    private readonly limitMs: number,
    private readonly expire: (item: Item) => void,
  ) {}

  /** An item whose node is removed does not expire. */
  add(item: Item): ListNode {
    this.cancel ??= this.clock.after(this.limitMs, () => this.expireDue(), 'limit')
    return this.waiting.add(new Deadline(item, this.clock.monotonic() + this.limitMs))
  }

  /** The items that have not expired. */
  items(): Item[] {
    return this.waiting.items().map(({ item }) => item)
  }

  /** Ends the timer, and returns the items that had not expired. */
  clear(): Item[] {
    this.cancel?.()
    this.cancel = undefined
    return this.waiting.clear().map(({ item }) => item)
  }

  private expireDue(): void {
    const now = this.clock.monotonic()
    for (let oldest = this.waiting.first(); oldest !== undefined; oldest = this.waiting.first()) {
      const { item, dueAt } = oldest.item
      if (dueAt > now) {
        this.cancel = this.clock.after(dueAt - now, () => this.expireDue(), 'limit')
        return
      }
      oldest.remove()
      this.expire(item)
    }
    this.cancel = undefined
  }
}
