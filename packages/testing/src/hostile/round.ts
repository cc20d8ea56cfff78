import type { Delivery } from '@waybill/core/internal'
import type { PendingDelivery, Waiting } from '../delivery-buffer.js'
import type { Original } from './repeats.js'

/** A message as a bus gets it in a round. */
export interface Copy extends Original {
  /** Called when the bus acknowledges it. */
  readonly ack: () => Promise<void>
}

interface Held {
  readonly copy: Copy
  readonly revocation: AbortController
}

/**
 * What a bus gets in one go: some messages of a key, or one unordered message. When the bus has settled them all, the
 * broker gets back what is not acknowledged and all that waits behind it. So the key comes again in order, to any bus.
 */
export class Round {
  private readonly unacknowledged = new Set<PendingDelivery>()
  private readonly held = new Map<Delivery, Held>()

  /** `taken` are the broker's deliveries, and `first` is the first of them. */
  constructor(
    private readonly first: PendingDelivery,
    taken: readonly PendingDelivery[],
    private readonly waiting: Waiting,
  ) {
    for (const pending of taken) {
      waiting.remove(pending)
      this.unacknowledged.add(pending)
    }
  }

  /** False too once the consumer has closed, and the broker has taken everything back. */
  get underWay(): boolean {
    return this.held.size > 0 && !this.first.delivery.lease.aborted
  }

  /** `onDelivery` is called for all copies before the bus gets the first. */
  present(copies: readonly Copy[], onDelivery: (delivery: Delivery, copy: Copy) => void): void {
    const { subscription, intake } = this.first
    // The messages of a key must lose their leases together.
    const shared = subscription.channel.ordered ? this.newLease() : undefined
    const deliveries = copies.map((copy) => {
      const { lease, revocation } = shared ?? this.newLease()
      const delivery = this.deliveryOf(copy, lease)
      this.held.set(delivery, { copy, revocation })
      onDelivery(delivery, copy)
      return delivery
    })
    for (const delivery of deliveries) if (this.held.has(delivery)) intake.deliver(delivery)
    this.endIfSettled()
  }

  acknowledge(pending: PendingDelivery): Promise<void> {
    return this.unacknowledged.delete(pending) ? pending.delivery.ack() : Promise.resolve()
  }

  /** Takes away the leases of all that the bus holds, but for `spared`, and returns those copies. */
  revoke(reason: Error, spared?: Delivery): Copy[] {
    const lost = [...this.held].filter(([delivery]) => delivery !== spared)
    for (const [delivery] of lost) this.held.delete(delivery)
    for (const [, { revocation }] of lost) revocation.abort(reason)
    return lost.map(([, { copy }]) => copy)
  }

  endIfSettled(): void {
    if (this.held.size > 0) return
    const { first, waiting, unacknowledged } = this
    const back = unacknowledged.size === 0 ? [] : [...unacknowledged, ...waiting.ofKey(first)]
    unacknowledged.clear()
    for (const pending of back) {
      waiting.remove(pending)
      pending.delivery.release()
    }
    if (first.subscription.channel.query) waiting.wake()
  }

  private newLease(): { readonly lease: AbortSignal; readonly revocation: AbortController } {
    const revocation = new AbortController()
    return { lease: AbortSignal.any([this.first.delivery.lease, revocation.signal]), revocation }
  }

  /** It leaves out `redeliveries`, so that the bus never takes the message for a poison message. */
  private deliveryOf({ message, brokerId, ack }: Copy, lease: AbortSignal): Delivery {
    const delivery: Delivery = {
      message,
      brokerId,
      lease,
      ack: () => {
        this.held.delete(delivery)
        const answer = ack()
        this.endIfSettled()
        return answer
      },
      release: () => {
        this.held.delete(delivery)
        this.endIfSettled()
      },
    }
    return delivery
  }
}
