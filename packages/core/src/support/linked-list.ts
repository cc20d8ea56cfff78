/** An item's place in a linked list. */
export interface ListNode {
  /** Removes the item, and tells whether it was still there. */
  remove(): boolean
}

/** A node of a circular list. One sentinel node, which holds no item, stands before the first and after the last. */
class Entry<Item> implements ListNode {
  previous: Entry<Item> = this
  next: Entry<Item> = this

  constructor(
    readonly item: Item,
    private readonly count: { size: number },
  ) {}

  remove(): boolean {
    if (this.next === this) return false
    this.previous.next = this.next
    this.next.previous = this.previous
    this.previous = this.next = this
    this.count.size--
    return true
  }
}

/**
 * Holds items that come and go with every message, in order of arrival. A `Set` or `Map` would keep each of them until a
 * full collection, since in V8 a hash table that was outgrown still points to the tables that replaced it.
 */
export class LinkedList<Item> {
  private readonly count = { size: 0 }
  private readonly ends = new Entry(undefined as Item, this.count)

  get size(): number {
    return this.count.size
  }

  add(item: Item): ListNode {
    const entry = new Entry(item, this.count)
    entry.previous = this.ends.previous
    entry.next = this.ends
    this.ends.previous = entry.previous.next = entry
    this.count.size++
    return entry
  }

  /** The oldest item, with its node. */
  first(): (ListNode & { readonly item: Item }) | undefined {
    return this.size === 0 ? undefined : this.ends.next
  }

  items(): Item[] {
    const items: Item[] = []
    for (let entry = this.ends.next; entry !== this.ends; entry = entry.next) items.push(entry.item)
    return items
  }

  /** Removes all items, and returns them. */
  clear(): Item[] {
    const items = this.items()
    while (this.size > 0) this.ends.next.remove()
    return items
  }
}
