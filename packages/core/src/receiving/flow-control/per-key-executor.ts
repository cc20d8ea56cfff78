/** Starts the items of one key one at a time, in order of arrival, and those of different keys at once. */
export class PerKeyExecutor<Key, Item> {
  /** For each key with a running item, the items that wait behind that one. */
  private readonly waiting = new Map<Key, Item[]>()

  constructor(private readonly start: (item: Item) => void) {}

  enter(key: Key, item: Item): void {
    const queue = this.waiting.get(key)
    if (queue !== undefined) {
      queue.push(item)
      return
    }
    this.waiting.set(key, [])
    this.start(item)
  }

  /** The items behind the key's running one, in order. */
  waitingFor(key: Key): readonly Item[] {
    return this.waiting.get(key) ?? []
  }

  /** Call when the key's running item has finished. */
  leave(key: Key): void {
    const next = this.waiting.get(key)?.shift()
    if (next === undefined) this.waiting.delete(key)
    else this.start(next)
  }

  /** Removes waiting items without starting them, and returns them. */
  evict(shouldEvict: (item: Item) => boolean): Item[] {
    const evicted: Item[] = []
    for (const [key, queue] of this.waiting) {
      const kept: Item[] = []
      for (const item of queue) (shouldEvict(item) ? evicted : kept).push(item)
      this.waiting.set(key, kept)
    }
    return evicted
  }
}
