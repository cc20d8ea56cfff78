import type { BatchLimits } from '../support/batcher.js'

/** Consecutive messages of one key, which go into one batch together. */
export interface KeyGroup<Item> {
  readonly key: string
  readonly items: Item[]
  bytes: number
  unsettled: number
  /** Set when the group is in a batch. It takes no more messages from then on. */
  closed: boolean
  next: KeyGroup<Item> | undefined
}

/** Gathers each key's messages into groups, and lets one group of a key be under way at a time. */
export class KeyGroups<Item> {
  private readonly queues = new Map<string, { first: KeyGroup<Item>; last: KeyGroup<Item> }>()

  /** `ready` gets a group when all earlier groups of its key have settled. The group can grow until it is closed. */
  constructor(
    private readonly limits: Pick<BatchLimits, 'messages' | 'bytes'>,
    private readonly ready: (group: KeyGroup<Item>) => void,
  ) {}

  add(key: string, item: Item, bytes: number): KeyGroup<Item> {
    const queue = this.queues.get(key)
    const last = queue?.last
    if (last?.closed === false && last.items.length < this.limits.messages && last.bytes + bytes <= this.limits.bytes) {
      last.items.push(item)
      last.bytes += bytes
      last.unsettled++
      return last
    }
    const group = { key, items: [item], bytes, unsettled: 1, closed: false, next: undefined }
    if (queue === undefined) {
      this.queues.set(key, { first: group, last: group })
      this.ready(group)
    } else {
      queue.last.next = group
      queue.last = group
    }
    return group
  }

  /** Call once for each message, when it is stored or has failed. */
  settle(group: KeyGroup<Item>): void {
    const queue = this.queues.get(group.key)
    if (--group.unsettled > 0 || queue?.first !== group) return
    let { next } = group
    while (next?.unsettled === 0) next = next.next
    if (next === undefined) this.queues.delete(group.key)
    else this.ready((queue.first = next))
  }
}
