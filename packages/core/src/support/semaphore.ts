/** Whoever waits for a slot. */
export interface Waiter {
  readonly active: boolean
}

interface Place {
  readonly waiter: Waiter
  readonly grant: (granted: boolean) => void
  next: Place | undefined
}

/** Limits how many things run at once. Slots are granted in order of asking. */
export class Semaphore {
  /** The waiters are linked, since an array's `shift` moves all the others. */
  private first: Place | undefined
  private last: Place | undefined

  constructor(private free: number) {}

  /** False if the waiter is no longer active, in which case it holds no slot. */
  acquire(waiter: Waiter): boolean | Promise<boolean> {
    if (!waiter.active) return false
    if (this.free === 0) return new Promise((grant) => this.append({ waiter, grant, next: undefined }))
    this.free--
    return true
  }

  release(): void {
    const next = this.shift()
    if (next === undefined) this.free++
    else next.grant(true)
  }

  /** Answers false to each waiter that is no longer active. */
  dropInactive(): void {
    const places: Place[] = []
    for (let place = this.shift(); place !== undefined; place = this.shift()) places.push(place)
    for (const place of places) {
      if (place.waiter.active) this.append(place)
      else place.grant(false)
    }
  }

  private append(place: Place): void {
    if (this.last === undefined) this.first = place
    else this.last.next = place
    this.last = place
  }

  private shift(): Place | undefined {
    const place = this.first
    if (place === undefined) return undefined
    this.first = place.next
    if (this.first === undefined) this.last = undefined
    place.next = undefined
    return place
  }
}
