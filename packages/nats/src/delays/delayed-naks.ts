import type { Clock } from 'waybill/transport'
import type { Lease } from '../consuming/acks.js'
import type { Leases } from '../consuming/leases.js'
import { LONGEST_DURATION_MS } from '../limits.js'
import { stepAt, type DelayTier } from './tiers.js'

/** Bounds the leases that are held here while a backlog of delayed messages is read. */
const MAX_BATCH = 2048

/**
 * Tells the server how long the messages of one tier have to wait. Each delayed nak puts off all of the durable's
 * redeliveries by 10 ms, so a steady flow of naks would let nothing come due. So the first nak leaves at once, and
 * later ones leave together at the tier's steps.
 */
export class DelayedNakBatcher {
  private batch: { readonly lease: Lease; readonly dueAt: number }[] = []
  private cancel: (() => void) | undefined

  constructor(
    private readonly tier: DelayTier,
    private readonly leases: Pick<Leases, 'release'>,
    private readonly clock: Clock,
    signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => {
      this.cancel?.()
      this.flush()
    })
  }

  /** Must not be called after the signal has aborted. */
  add(lease: Lease, dueAt: number): void {
    this.batch.push({ lease, dueAt })
    if (this.cancel === undefined) this.step()
    else if (this.batch.length === MAX_BATCH) this.flush()
  }

  private step(): void {
    this.cancel = undefined
    if (this.batch.length === 0) return
    this.flush()
    const now = this.clock.now()
    this.cancel = this.clock.after(stepAt(this.tier, now + 1) - now, () => this.step())
  }

  private flush(): void {
    const now = this.clock.now()
    for (const { lease, dueAt } of this.batch) {
      // Never a plain nak, whose redelivery could meet a pull that is being abandoned.
      this.leases.release(lease, Math.min(Math.max(1, stepAt(this.tier, dueAt) - now), LONGEST_DURATION_MS))
    }
    this.batch = []
  }
}
