/** Whoever waits for a slot. */
export interface Waiter {
  readonly active: boolean
}

/** Limits how many things run at once. Slots are granted in order of asking. */
export class Semaphore {
  private waiting: { readonly waiter: Waiter; readonly grant: (granted: boolean) => void }[] = []

  constructor(private free: number) {}

  /** False if the waiter is no longer active, in which case it holds no slot. */
  acquire(waiter: Waiter): boolean | Promise<boolean> {
    if (!waiter.active) return false
    if (this.free === 0) return new Promise((grant) => this.waiting.push({ waiter, grant }))
    this.free--
    return true
  }

  release(): void {
    const next = this.waiting.shift()
    if (next === undefined) this.free++
    else next.grant(true)
  }

  /** Answers false to each waiter that is no longer active. */
  dropInactive(): void {
    const dismissed = this.waiting.filter(({ waiter }) => !waiter.active)
    this.waiting = this.waiting.filter(({ waiter }) => waiter.active)
    for (const { grant } of dismissed) grant(false)
  }
}
