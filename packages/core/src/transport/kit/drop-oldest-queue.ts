/** A queue that stays within its limits by dropping its oldest items. */
export class DropOldestQueue<Item extends { readonly size: number }> {
  /** Newest last. */
  private arriving: Item[] = []
  /** Oldest last. */
  private leaving: Item[] = []
  private bytes = 0

  constructor(private readonly limit: { readonly messages: number; readonly bytes: number }) {}

  get length(): number {
    return this.arriving.length + this.leaving.length
  }

  /** Returns how many were dropped. The newest always stays. */
  push(item: Item): number {
    this.arriving.push(item)
    this.bytes += item.size
    const { length } = this
    while (this.length > this.limit.messages || (this.length > 1 && this.bytes > this.limit.bytes)) this.shift()
    return length - this.length
  }

  shift(): Item | undefined {
    if (this.leaving.length === 0) [this.leaving, this.arriving] = [this.arriving.reverse(), this.leaving]
    const item = this.leaving.pop()
    if (item !== undefined) this.bytes -= item.size
    return item
  }
}
