/** Starts the items of one key one at a time, in order of arrival, and those of different keys at once. */
export class Lanes<Key, Item> {
  /** For each key that has an item running: those that wait behind it. */
  private readonly waiting = new Map<Key, Item[]>()

  constructor(private readonly start: (item: Item) => void) {}

  enter(key: Key, item: Item): void {
    const lane = this.waiting.get(key)
    if (lane !== undefined) {
      lane.push(item)
      return
    }
    this.waiting.set(key, [])
    this.start(item)
  }

  /** The key's running item has finished. */
  leave(key: Key): void {
    const next = this.waiting.get(key)?.shift()
    if (next === undefined) this.waiting.delete(key)
    else this.start(next)
  }

  /** Removes waiting items without starting them, and returns them. */
  evict(cancelSignal: (item: Item) => boolean): Item[] {
    const evicted: Item[] = []
    for (const [key, lane] of this.waiting) {
      const kept: Item[] = []
      for (const item of lane) (cancelSignal(item) ? evicted : kept).push(item)
      this.waiting.set(key, kept)
    }
    return evicted
  }
}
