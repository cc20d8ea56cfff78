import type { Intake } from 'waybill/transport'
import type { Lease, LeasedMessage } from './lease.js'

type Settler = Pick<Lease, 'ack' | 'release'>

/**
 * A transient message is deleted before its handler runs, which would cost a request for each message. So the first
 * acknowledgement of a receive deletes all its messages. The others can then no longer be released.
 */
export class TransientDeleter {
  /** Deleted, or being deleted, though the core has not acknowledged them yet. */
  private readonly unstarted = new Set<LeasedMessage>()

  /** For the messages of one receive. */
  settlerFor(lease: Settler, messages: readonly LeasedMessage[]): Settler {
    let acks: Map<LeasedMessage, Promise<void>> | undefined
    const released = new Set<LeasedMessage>()
    return {
      ack: (message) => {
        acks ??= new Map(messages.filter((it) => !released.has(it)).map((it) => [it, this.delete(lease, it)]))
        this.unstarted.delete(message)
        return acks.get(message) as Promise<void>
      },
      release(message): void {
        released.add(message)
        lease.release(message)
      },
    }
  }

  /** Called when the consumer closes. */
  reportUnstarted(intake: Pick<Intake, 'gap'>): void {
    const { size } = this.unstarted
    if (size > 0) intake.gap(`${size} transient messages were dropped, because its consumer closed`)
  }

  private delete(lease: Settler, message: LeasedMessage): Promise<void> {
    const deleted = lease.ack(message)
    this.unstarted.add(message)
    deleted.catch(() => this.unstarted.delete(message))
    return deleted
  }
}
