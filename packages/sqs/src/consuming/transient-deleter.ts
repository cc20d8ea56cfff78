import type { Intake } from '@waybill/core/transport'
import type { LeasedMessage, Lease } from './lease.js'

type Settler = Pick<Lease, 'ack' | 'release'>

/**
 * A transient message is deleted before its handler runs, which would cost each a request of its own. Here the first
 * delete takes the rest of its receive along. Those can then no longer be given back.
 */
export class TransientDeleter {
  /** Deleted, or being deleted, and not yet acknowledged. */
  private readonly unstarted = new Set<LeasedMessage>()

  /** For the messages of one receive. */
  settlerFor(lease: Settler, holds: readonly LeasedMessage[]): Settler {
    let acks: Map<LeasedMessage, Promise<void>> | undefined
    const released = new Set<LeasedMessage>()
    return {
      ack: (hold) => {
        acks ??= new Map(holds.filter((each) => !released.has(each)).map((each) => [each, this.delete(lease, each)]))
        this.unstarted.delete(hold)
        return acks.get(hold) as Promise<void>
      },
      release(hold): void {
        released.add(hold)
        lease.release(hold)
      },
    }
  }

  /** For when the consumer closes. */
  reportUnstarted(intake: Pick<Intake, 'gap'>): void {
    const { size } = this.unstarted
    if (size > 0) intake.gap(`${size} transient messages were dropped, because its consumer closed`)
  }

  private delete(lease: Settler, hold: LeasedMessage): Promise<void> {
    const deleted = lease.ack(hold)
    this.unstarted.add(hold)
    deleted.catch(() => this.unstarted.delete(hold))
    return deleted
  }
}
