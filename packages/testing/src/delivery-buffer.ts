import type { Delivery, Intake, Subscription } from '@waybill/core/internal'

/** A delivery on its way from the broker to a bus. */
export interface PendingDelivery {
  readonly subscription: Subscription
  readonly delivery: Delivery
  readonly intake: Intake
}

/** Decides which pending deliveries go to their buses, in what order, and with which faults. */
export interface DeliveryPolicy {
  /** Picks at least one. */
  pick(waiting: readonly PendingDelivery[]): readonly PendingDelivery[]
  deliver(pending: PendingDelivery): void
}

/**
 * Holds deliveries between the broker and the buses. With a policy, they pass only when nothing else moves, so that
 * what the policy sees does not depend on the machine's speed.
 */
export class DeliveryBuffer {
  private readonly waiting = new Set<PendingDelivery>()
  private open: boolean

  constructor(private readonly policy: DeliveryPolicy | undefined) {
    this.open = policy === undefined
  }

  get empty(): boolean {
    return this.waiting.size === 0
  }

  add(pending: PendingDelivery): void {
    if (this.open) pending.intake.deliver(pending.delivery)
    else this.waiting.add(pending)
  }

  /** Gives back to the broker the deliveries that wait for a consumer which is paused or closed. */
  releaseAll(intake: Intake): void {
    for (const pending of this.waiting) {
      if (pending.intake === intake && this.waiting.delete(pending)) pending.delivery.release()
    }
  }

  /** Holds all messages back until the next `flush`. */
  hold(): void {
    this.open = false
  }

  /** Delivers what waits, or the part of it that the policy picks. False if nothing was waiting. */
  flush(): boolean {
    const { policy } = this
    this.open = policy === undefined
    if (this.empty) return false
    for (const pending of policy?.pick([...this.waiting]) ?? [...this.waiting]) {
      if (!this.waiting.delete(pending)) continue
      if (policy === undefined) pending.intake.deliver(pending.delivery)
      else policy.deliver(pending)
    }
    return true
  }
}
