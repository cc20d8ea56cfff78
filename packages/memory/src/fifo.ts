/** A queue whose `shift` stays cheap at any length, which an array's does not. */
export class Fifo<T> implements Iterable<T> {
  private items: T[] = []
  private head = 0

  get size(): number {
    return this.items.length - this.head
  }

  push(item: T): void {
    this.items.push(item)
  }

  peek(index: number = 0): T | undefined {
    return this.items[this.head + index]
  }

  shift(): T | undefined {
    const item = this.peek()
    if (++this.head * 2 >= this.items.length) {
      this.items = this.items.slice(this.head)
      this.head = 0
    }
    return item
  }

  /** Moves the first item to the back, and returns it. */
  rotate(): T | undefined {
    const item = this.shift()
    if (item !== undefined) this.push(item)
    return item
  }

  /** Cheap for an item near the front. */
  delete(item: T): void {
    const index = this.items.indexOf(item, this.head)
    if (index === -1) return
    this.items.copyWithin(this.head + 1, this.head, index)
    this.shift()
  }

  [Symbol.iterator](): Iterator<T> {
    return this.items.slice(this.head).values()
  }
}
