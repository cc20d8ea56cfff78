import type { Delivery, ReceivedMessage } from 'waybill/transport'
import { deliveriesOf, originOf } from '../wire.js'
import type { Lease } from './acks.js'
import type { Leases } from './leases.js'
import type { PullWindow } from './pull-window.js'

/** What the deliveries of one consumer share. */
export interface DeliveryOwner {
  readonly window: PullWindow
  readonly leases: Leases
  readonly signal: AbortSignal
  /** Whether each durable has one message out at a time. */
  readonly oneAtATime: boolean
  readonly release: (lease: Lease) => void
}

/** Counts against the window from its creation until it is settled. */
export class NatsDelivery implements Delivery {
  constructor(
    readonly message: ReceivedMessage,
    private readonly held: Lease,
    private readonly bytes: number,
    /** How many of the message's deliveries ended in a delayed nak, and so reached no handler. */
    private readonly delayedNaks: number,
    private readonly owner: DeliveryOwner,
  ) {
    owner.window.enter(bytes)
  }

  /** Includes the time, because a stream that is created again counts from 1 again. */
  get brokerId(): string {
    const { stream, streamSequence, storedAt } = originOf(this.held.subject)
    return `${stream}:${streamSequence}:${storedAt}`
  }

  get redeliveries(): number {
    return Math.max(0, deliveriesOf(this.held.subject) - 1 - this.delayedNaks)
  }

  get blocksKey(): boolean {
    return this.owner.oneAtATime
  }

  get lease(): AbortSignal {
    return this.owner.signal
  }

  ack(): Promise<void> {
    this.owner.window.leave(this.bytes)
    return this.owner.leases.acknowledge(this.held)
  }

  release(): void {
    this.owner.window.leave(this.bytes)
    this.owner.release(this.held)
  }
}
