import type { Delivery, Intake, Subscription } from '@waybill/core/internal'
import { turn } from './real-time.js'

/** A delivery on its way from the broker to a bus. */
export interface PendingDelivery {
  readonly subscription: Subscription
  readonly delivery: Delivery
  readonly intake: Intake
}

/** The deliveries that wait in a buffer, as its policy sees them. */
export interface Waiting {
  /** Those with the same consumer and key as this one, in order. None on an unordered channel. */
  ofKey(pending: PendingDelivery): PendingDelivery[]
  remove(pending: PendingDelivery): void
  /** Call when a delivery may have become free to go. */
  wake(): void
}

/** Decides which pending deliveries go to their buses, in what order, and with which faults. */
export interface DeliveryPolicy {
  /** Picks the deliveries that go next. It picks none only if each must wait for one that a bus holds. */
  pick(waiting: readonly PendingDelivery[]): readonly PendingDelivery[]
  /** It may take later deliveries of the key along. */
  deliver(pending: PendingDelivery, waiting: Waiting): void
  /** Whether the batches that are filling leave now. */
  cutsBatches(): boolean
}

/**
 * Holds deliveries between the broker and the buses. With a policy, they pass only when nothing else moves, so that
 * what the policy sees does not depend on the machine's speed. Requests and replies cannot wait for that, since their
 * asker may be a running handler, or a test that is not calling the kit.
 */
export class DeliveryBuffer implements Waiting {
  private readonly waiting = new Set<PendingDelivery>()
  private held = false
  private waking = false

  constructor(private readonly policy: DeliveryPolicy | undefined) {}

  add(pending: PendingDelivery): void {
    const { channel } = pending.subscription
    if (channel.addressed || (this.policy === undefined && !this.held)) pending.intake.deliver(pending.delivery)
    else {
      this.waiting.add(pending)
      if (channel.query) this.wake()
    }
  }

  ofKey({ subscription, intake, delivery }: PendingDelivery): PendingDelivery[] {
    if (!subscription.channel.ordered) return []
    const { key } = delivery.message
    return [...this.waiting].filter((other) => other.intake === intake && other.delivery.message.key === key)
  }

  remove(pending: PendingDelivery): void {
    this.waiting.delete(pending)
  }

  /** Delivers the waiting requests in the next turn of the event loop, so that those sent together can be reordered. */
  wake(): void {
    if (this.waking) return
    this.waking = true
    void turn().then(() => {
      this.waking = false
      if (!this.held && this.deliver([...this.waiting].filter(({ subscription }) => subscription.channel.query)))
        this.wake()
    })
  }

  /** Gives back to the broker the deliveries that wait for a consumer which is paused or closed. */
  releaseAll(intake: Intake): void {
    for (const pending of this.waiting) {
      if (pending.intake === intake && this.waiting.delete(pending)) pending.delivery.release()
    }
  }

  /** Holds all messages back until the next `flush`. */
  hold(): void {
    this.held = true
  }

  /** Delivers what waits, or the part of it that the policy picks. False if it delivered nothing. */
  flush(): boolean {
    this.held = false
    return this.deliver([...this.waiting])
  }

  cutsBatches(): boolean {
    return this.policy?.cutsBatches() ?? false
  }

  private deliver(candidates: readonly PendingDelivery[]): boolean {
    const { policy } = this
    const picked = policy?.pick(candidates) ?? candidates
    for (const pending of picked) {
      if (!this.waiting.delete(pending)) continue
      if (policy === undefined) pending.intake.deliver(pending.delivery)
      else policy.deliver(pending, this)
    }
    return picked.length > 0
  }
}
