import { lifetime, type Delivery, type ReceivedMessage } from '@waybill/core/internal'
import type { PendingDelivery } from '../delivery-buffer.js'
import { LONGEST_TAIL, Repeats } from './repeats.js'
import type { SeededRandom } from './seeded-random.js'

const LOSE_LEASE = 0.4
/** The share of lost leases after which the message comes again while its first run is still going. */
const OVERLAP = 0.7
const REPEAT = 0.5

/**
 * The faults of one delivery. They are drawn beforehand, so that the order in which handlers finish decides nothing.
 */
interface FaultPlan {
  /** `overlap`: the message comes again while its first run is still going. */
  readonly lease: 'kept' | 'lost' | 'overlap'
  /** If it succeeds, this many of its key's latest messages come again. */
  readonly tail: number
  /** Whether the bus is told that the acknowledgement failed. If not, the repeat comes with no warning. */
  readonly ackFails: boolean
}

/** A delivery that a bus has not yet acknowledged or released. */
interface InFlightDelivery {
  readonly id: string | undefined
  readonly loseLease: (() => void) | undefined
  runs: number
  failed: boolean
}

/** Makes the messages of one subscription come again, as any broker may if they are acknowledged after their handler. */
export class RedeliveryInjector {
  private readonly repeats: Repeats
  private readonly deliveries = new Map<Delivery, InFlightDelivery>()
  private readonly leasesLost = new Set<string | undefined>()

  constructor(
    ordered: boolean,
    private readonly random: SeededRandom,
    private readonly now: () => number,
  ) {
    this.repeats = new Repeats(ordered)
  }

  /**
   * `deduplicated`: the handler has an inbox or dedupe. It gets no overlapping copy, which would wait on the clock and
   * so let `idle()` resolve too soon.
   */
  deliver(pending: PendingDelivery, deduplicated: boolean): void {
    const again = this.repeats.of(pending.delivery.brokerId)
    if (again === undefined) this.present(pending, this.draw(pending.delivery.message, deduplicated))
    else this.repeat(pending, again)
  }

  isRepeat({ brokerId }: Delivery): boolean {
    return this.repeats.of(brokerId) !== undefined
  }

  /** The handler has just been called. */
  entered(delivery: Delivery): void {
    const inFlight = this.deliveries.get(delivery)
    if (inFlight !== undefined && ++inFlight.runs === 1) inFlight.loseLease?.()
  }

  /** A retry or dead letter of this id is being stored. */
  failed(id: string): void {
    for (const inFlight of this.deliveries.values()) if (inFlight.id === id) inFlight.failed = true
  }

  private draw({ id }: ReceivedMessage, deduplicated: boolean): FaultPlan {
    const { random } = this
    const loss = random.chance(OVERLAP) && !deduplicated ? 'overlap' : 'lost'
    const tail = random.chance(REPEAT) ? 1 + Math.floor(random.next() * LONGEST_TAIL) : 0
    return {
      lease: random.chance(LOSE_LEASE) && !this.leasesLost.has(id) ? loss : 'kept',
      tail: this.repeats.overdue ? LONGEST_TAIL : tail,
      ackFails: random.chance(0.5),
    }
  }

  private present(pending: PendingDelivery, plan: FaultPlan): void {
    const { delivery: real, intake } = pending
    const { message, brokerId } = real
    const lease = plan.lease === 'kept' ? undefined : lifetime(real.lease)
    const loseLease = (): void => {
      this.deliveries.delete(delivery)
      this.leasesLost.add(message.id)
      lease?.abort(this.injectedError('took the lease away'))
      if (plan.lease === 'overlap') this.present(pending, { ...plan, lease: 'kept' })
      else real.release()
    }
    const inFlight = { id: message.id, loseLease: lease && loseLease, runs: 0, failed: false }
    // Leave out `redeliveries`, so that the bus never takes the message for a poison message.
    const delivery: Delivery = {
      message,
      brokerId,
      lease: lease?.signal ?? real.lease,
      ack: async () => {
        this.deliveries.delete(delivery)
        if (inFlight.failed || inFlight.runs > 1) this.repeats.breakTail(message)
        else if (this.repeats.succeeded(brokerId, message, plan.tail)) {
          real.release()
          if (plan.ackFails) throw this.injectedError('lost the acknowledgement')
          return
        }
        await real.ack()
      },
      release: () => {
        this.deliveries.delete(delivery)
        real.release()
      },
    }
    this.deliveries.set(delivery, inFlight)
    intake.deliver(delivery)
  }

  /** The broker keeps the real delivery until the last repeat is done, so the next message of its key waits. */
  private repeat({ delivery: real, intake }: PendingDelivery, again: ReceivedMessage[]): void {
    const { brokerId, lease } = real
    const finish = (): Promise<void> => {
      this.repeats.end(brokerId)
      return real.ack()
    }
    const [message] = again
    // Skip the repeats if one has expired, since hostile mode itself would then cause a dead letter.
    if (message === undefined || again.some(({ expiresAt = Infinity }) => expiresAt <= this.now())) {
      void finish()
      return
    }
    const ack = async (): Promise<void> => {
      again.shift()
      if (again.length === 0) await finish()
      else real.release()
    }
    intake.deliver({ message, brokerId, lease, ack, release: () => real.release() })
  }

  private injectedError(what: string): Error {
    return new Error(`Hostile mode ${what}. The seed is ${this.random.seed}.`)
  }
}
