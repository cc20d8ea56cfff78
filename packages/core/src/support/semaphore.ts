import { LinkedList } from './linked-list.js'

/** Whoever waits for a slot. */
export interface Waiter {
  readonly active: boolean
}

interface Place {
  readonly waiter: Waiter
  readonly grant: (granted: boolean) => void
}

/** Limits how many things run at once. Slots are granted in order of asking. */
export class Semaphore {
  /** An array's `shift` would move all the other waiters. */
  private readonly waiting = new LinkedList<Place>()

  constructor(private free: number) {}

  /** False if the waiter is no longer active, in which case it holds no slot. */
  acquire(waiter: Waiter): boolean | Promise<boolean> {
    if (!waiter.active) return false
    if (this.free === 0) return new Promise((grant) => this.waiting.add({ waiter, grant }))
    this.free--
    return true
  }

  release(): void {
    const next = this.waiting.first()
    next?.remove()
    if (next === undefined) this.free++
    else next.item.grant(true)
  }

  /** Answers false to each waiter that is no longer active. */
  dropInactive(): void {
    for (const place of this.waiting.clear()) {
      if (place.waiter.active) this.waiting.add(place)
      else place.grant(false)
    }
  }
}
