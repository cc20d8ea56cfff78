import type { PendingDelivery } from '../delivery-buffer.js'
import type { MessageLog } from '../message-log.js'
import type { SeededRandom } from './seeded-random.js'

/** A fair shuffle would leave two messages in order half of the time. */
const NEWEST_FIRST = 0.9

/** Picks the messages that go next. It is offered only the first of each key, so any pick keeps `orderBy`. */
export class Reorderer {
  /**
   * The order in which message ids were first seen. The ids themselves are random, so nothing may be sorted by them.
   */
  private readonly ages = new Map<string | undefined, number>()

  constructor(
    private readonly random: SeededRandom,
    private readonly log: MessageLog,
    private readonly isRepeat: (pending: PendingDelivery) => boolean,
  ) {}

  next(waiting: readonly PendingDelivery[]): PendingDelivery[] {
    const oldestFirst = this.inOrder(waiting)
    const order = this.random.chance(NEWEST_FIRST) ? oldestFirst.reverse() : this.random.shuffled(oldestFirst)
    // Mostly pick few, so that they finish before the messages that they overtake begin.
    return order.slice(0, 1 + Math.floor(this.random.next() ** 2 * order.length))
  }

  /** An order that is the same whichever handler's I/O happened to finish first. */
  private inOrder(waiting: readonly PendingDelivery[]): PendingDelivery[] {
    const age = (id: string | undefined): number => this.ages.get(id) ?? -1
    const cause = ({ delivery }: PendingDelivery): number => age(delivery.message.causationId)
    const position = ({ subscription, delivery }: PendingDelivery): number =>
      this.log.positionOf(subscription.channel, delivery.message)
    const unseen = waiting
      .filter(({ delivery }) => !this.ages.has(delivery.message.id))
      .sort((a, b) => cause(a) - cause(b) || position(a) - position(b))
    for (const { delivery } of unseen) {
      if (!this.ages.has(delivery.message.id)) this.ages.set(delivery.message.id, this.ages.size)
    }
    return waiting.toSorted(
      (a, b) => age(a.delivery.message.id) - age(b.delivery.message.id) || compare(this.copyOf(a), this.copyOf(b)),
    )
  }

  /** Tells the copies of one id apart. It leaves out the subscription's name, which for a broadcast is random. */
  private copyOf(pending: PendingDelivery): string {
    const { channel, group } = pending.subscription
    const { type, failedRuns } = pending.delivery.message
    return [channel.name, group, type, failedRuns, this.isRepeat(pending)].join()
  }
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b)
}
