import type { Delivery } from '@waybill/core/internal'
import type { PendingDelivery, Waiting } from '../delivery-buffer.js'
import { InjectedFault } from './injected-fault.js'
import { identityOf, LONGEST_TAIL, Repeats, type Original } from './repeats.js'
import { Round, type Copy } from './round.js'
import type { SeededRandom } from './seeded-random.js'

const LOSE_LEASE = 0.4
/** The share of lost leases after which the message comes again while its first run is still going. */
const OVERLAP = 0.7
const REPEAT = 0.5
const TWIN = 0.2
/** How often a batch handler gets all that waits of a key, and not only the start of it. */
const WHOLE_KEY = 0.5

/** What decides the faults that a handler may get. */
interface Traits {
  /**
   * It has an inbox or dedupe. It gets no two copies at once, since the second would wait on the clock and so let
   * `idle()` resolve too soon.
   */
  readonly deduplicated: boolean
  readonly batched: boolean
}

/**
 * The faults of one delivery. They are drawn beforehand, so that the order in which handlers finish decides nothing.
 */
interface FaultPlan {
  /** `overlap`: the message comes again while its first run is still going. */
  lease: 'kept' | 'lost' | 'overlap'
  /** If it succeeds, this many of its key's latest messages come again. */
  readonly tail: number
  /** Whether the bus is told that the acknowledgement failed. If not, the repeat comes with no warning. */
  readonly ackFails: boolean
  /** Whether it comes twice in a row, as if it was sent twice, so that one batch can hold both copies. */
  readonly twin: boolean
}

/** A delivery of the broker that a bus has, and that is not a repeat. */
interface Fresh {
  readonly round: Round
  readonly plan: FaultPlan
  readonly batched: boolean
  ran: boolean
}

/** Makes the messages of one subscription come again, as any broker may if they are acknowledged after their handler. */
export class RedeliveryInjector {
  readonly repeats: Repeats
  /** On an ordered channel, each key's latest round. */
  private readonly rounds = new Map<string | undefined, Round>()
  private readonly fresh = new WeakMap<Delivery | Copy, Fresh>()
  private readonly leasesLost = new Set<string>()
  /** The broker's ids of the messages that have had a failed run. */
  private readonly failures = new Set<string | undefined>()

  constructor(
    private readonly ordered: boolean,
    private readonly random: SeededRandom,
    private readonly now: () => number,
  ) {
    this.repeats = new Repeats(ordered)
  }

  /** Whether the delivery must wait, since a bus has earlier messages of its key. */
  holdsKeyOf({ message }: Delivery): boolean {
    return this.rounds.get(message.key)?.underWay ?? false
  }

  isRepeat({ brokerId }: Delivery): boolean {
    return this.repeats.of(brokerId) !== undefined
  }

  /** Only a batch handler gets several messages of a key at once. They can be repeats, new ones, or both. */
  deliver(first: PendingDelivery, waiting: Waiting, traits: Traits): void {
    const again = this.repeatsFor(first.delivery)
    const available = [...(again === undefined ? [first] : []), ...(traits.batched ? waiting.ofKey(first) : [])]
    const most = (again?.length ?? 0) + available.length
    const size = most <= 1 || !traits.batched ? 1 : this.random.chance(WHOLE_KEY) ? most : this.random.upTo(most)
    const repeated = again?.slice(0, size) ?? []
    const taken = available.slice(0, size - repeated.length)
    const round = new Round(first, [first, ...taken], waiting)
    if (this.ordered) this.rounds.set(first.delivery.message.key, round)
    if (again?.length === 0) void this.endRepeats(first, round)
    this.present(round, [
      ...repeated.map((original) => this.repeatOf(original, first, round)),
      ...taken.flatMap((pending) => this.copiesOf(pending, round, traits, pending === taken.at(-1))),
    ])
  }

  /** A run has begun. A batch handler is called only later. */
  entered(delivery: Delivery): void {
    const fresh = this.fresh.get(delivery)
    if (fresh === undefined) return
    fresh.ran = true
    if (!fresh.batched) this.loseLeases([delivery])
  }

  batchCalled(deliveries: readonly Delivery[]): void {
    this.loseLeases(deliveries)
  }

  /** A message must fail no more often than it would in any case, so its twin goes. An ordered one's goes at the `ack`. */
  failed(delivery: Delivery): void {
    const fresh = this.fresh.get(delivery)
    if (fresh === undefined) return
    this.failures.add(delivery.brokerId)
    if (!this.ordered) fresh.round.revoke(this.injectedError('took the lease away'), delivery)
  }

  private present(round: Round, copies: readonly Copy[]): void {
    round.present(copies, (delivery, copy) => {
      const fresh = this.fresh.get(copy)
      if (fresh !== undefined) this.fresh.set(delivery, fresh)
    })
  }

  /** Takes away the lease of each of these that is to lose it, and with it those of its round. */
  private loseLeases(deliveries: readonly Delivery[]): void {
    const overlaps = new Map<Round, boolean>()
    for (const delivery of deliveries) {
      const fresh = this.fresh.get(delivery)
      if (fresh === undefined || fresh.plan.lease === 'kept' || delivery.lease.aborted) continue
      overlaps.set(fresh.round, fresh.plan.lease === 'overlap')
      fresh.plan.lease = 'kept'
      this.leasesLost.add(identityOf(delivery.message))
    }
    for (const [round, overlap] of overlaps) {
      const lost = round.revoke(this.injectedError('took the lease away'))
      this.present(round, overlap ? lost : [])
    }
  }

  private draw({ message }: Delivery, { deduplicated, batched }: Traits): FaultPlan {
    const { random } = this
    const loss = random.chance(OVERLAP) && !deduplicated ? 'overlap' : 'lost'
    const tail = random.chance(REPEAT) ? random.upTo(LONGEST_TAIL) : 0
    return {
      lease: random.chance(LOSE_LEASE) && !this.leasesLost.has(identityOf(message)) ? loss : 'kept',
      tail: this.repeats.overdue ? LONGEST_TAIL : tail,
      ackFails: random.chance(0.5),
      twin: batched && !deduplicated && random.chance(TWIN),
    }
  }

  /** Only the last message of a round can set off a repeat, since a key may not step back past one that has run. */
  private copiesOf(pending: PendingDelivery, round: Round, traits: Traits, isLast: boolean): Copy[] {
    const { message, brokerId } = pending.delivery
    const plan = this.draw(pending.delivery, traits)
    const fresh = { round, plan, batched: traits.batched, ran: false }
    let acknowledged = false
    const ack = async (): Promise<void> => {
      if (acknowledged) return
      acknowledged = true
      const failed = this.failures.delete(brokerId)
      if (failed && plan.twin) round.revoke(this.injectedError('took the lease away'))
      const parked = this.repeats.isParked(message.key)
      if (failed && !parked) this.repeats.breakTail(message.key)
      // A message that did not run was ignored or a duplicate, or has gone round the retry queue.
      else if ((parked || fresh.ran) && this.repeats.finished(pending.delivery, isLast ? plan.tail : 0)) {
        if (plan.ackFails) throw this.injectedError('lost the acknowledgement')
        return
      }
      await round.acknowledge(pending)
    }
    const copy = { message, brokerId, ack }
    this.fresh.set(copy, fresh)
    return plan.twin ? [copy, copy] : [copy]
  }

  /** If a repeat has expired they are all dropped, since hostile mode itself would then cause a dead letter. */
  private repeatsFor({ brokerId }: Delivery): Original[] | undefined {
    const again = this.repeats.of(brokerId)
    if (again?.some(({ message: { expiresAt = Infinity } }) => expiresAt <= this.now())) again.length = 0
    return again
  }

  /** The broker keeps `standIn` until the last repeat is done, so the key's later messages wait. */
  private repeatOf(original: Original, standIn: PendingDelivery, round: Round): Copy {
    const ack = async (): Promise<void> => {
      const again = this.repeats.of(standIn.delivery.brokerId)
      again?.shift()
      if (again?.length === 0) await this.endRepeats(standIn, round)
    }
    return { ...original, ack }
  }

  private endRepeats(standIn: PendingDelivery, round: Round): Promise<void> {
    this.repeats.end(standIn.delivery.brokerId)
    return round.acknowledge(standIn)
  }

  private injectedError(what: string): Error {
    return new InjectedFault(what, this.random.seed)
  }
}
