/** Whoever waits for a slot. */
interface Claimant {
  readonly wanted: boolean
}

/** Limits how many things run at once. Slots are granted in order of asking. */
export class Slots {
  private waiting: { readonly claimant: Claimant; readonly grant: (granted: boolean) => void }[] = []

  constructor(private free: number) {}

  /** False if the claimant was dismissed, in which case it holds no slot. */
  acquire(claimant: Claimant): boolean | Promise<boolean> {
    if (!claimant.wanted) return false
    if (this.free === 0) return new Promise((grant) => this.waiting.push({ claimant, grant }))
    this.free--
    return true
  }

  release(): void {
    const next = this.waiting.shift()
    if (next === undefined) this.free++
    else next.grant(true)
  }

  /** Dismisses those that wait and are no longer wanted. */
  sweep(): void {
    const dismissed = this.waiting.filter(({ claimant }) => !claimant.wanted)
    this.waiting = this.waiting.filter(({ claimant }) => claimant.wanted)
    for (const { grant } of dismissed) grant(false)
  }
}
