import { hasQueue, limitConcurrency, sleep, type Subscription } from 'waybill/transport'
import type { Client } from './client/client.js'
import { count } from './client/count.js'
import { findSourceQueues } from './consuming/sources.js'
import { isMissing } from './errors.js'
import { DELAY_PREFETCH, partitionPrefetch } from './limits.js'
import { planChannel } from './topology/plan.js'
import { delayQueuesOf } from './topology/queues.js'
import type { LeaderCheck } from './client/leader-check.js'

/** The waits before counting again after a consumer was seen. It may be a `LeaderCheck`'s, here or in another process. */
const RECOUNT_WAITS_MS = [10, 20, 40, 80, 160]

interface Counted {
  /** In the order in which a message passes through them, so that one that moves on during a count is not missed. */
  readonly queues: readonly string[]
  /** Those of a command that only its first worker creates. */
  readonly optional: ReadonlySet<string>
  readonly prefetch: number
  /** Two counts at once would each see the consumers of the other's `LeaderCheck`. */
  readonly oneAtATime: ReturnType<typeof limitConcurrency>
}

/** The ready messages of each queue that exists. Absent if a queue has a consumer, or was too slow to answer. */
type Counts = Map<string, number> | undefined

/** Counts all that a subscription has not acknowledged. The broker tells that only while its queues have no consumer. */
export class UnfinishedCounter {
  /** Looking for a queue that is not there puts an error in the broker's log, so each subscription's queues are cached. */
  private readonly cache = new Map<string, Promise<Counted>>()

  constructor(
    private readonly client: Client,
    private readonly leaders: LeaderCheck,
  ) {}

  async count(subscription: Subscription): Promise<number | undefined> {
    const finding = this.cache.get(subscription.name) ?? this.find(subscription)
    this.cache.set(subscription.name, finding)
    try {
      const counted = await finding
      return await counted.oneAtATime(() => this.confirmedTotal(subscription, counted))
    } catch (error) {
      this.cache.delete(subscription.name)
      throw error
    }
  }

  private async find(subscription: Subscription): Promise<Counted> {
    const { channel } = subscription
    const sources = await findSourceQueues(this.client, subscription)
    const queues = [...delayQueuesOf(subscription).reverse(), ...sources]
    const planned = new Set(planChannel(channel).flatMap(({ kind, name }) => (kind === 'queue' ? name : [])))
    const isOptional = (queue: string): boolean => channel.kind === 'command' && !planned.has(queue)
    const prefetch = channel.ordered ? partitionPrefetch(sources.length) : DELAY_PREFETCH
    return { queues, optional: new Set(queues.filter(isOptional)), prefetch, oneAtATime: limitConcurrency(1) }
  }

  /**
   * A zero is counted twice, around a check for leaders. The second count finds what a new leader has, and what a worker
   * that came and went during the first has moved back to a delay queue.
   */
  private async confirmedTotal(subscription: Subscription, counted: Counted): Promise<number | undefined> {
    const first = await this.countWithoutConsumers(counted)
    // A transient or broadcast queue can be deleted with its last consumer, so it must not be given one.
    if (first === undefined || totalOf(first) > 0 || !hasQueue(subscription, 'dead-letters'))
      return first && totalOf(first)
    const passed = await this.leaders.passes([...first.keys()], counted.prefetch)
    const second = await this.countWithoutConsumers(counted)
    const total = second && totalOf(second)
    return total === 0 && !passed ? undefined : total
  }

  private async countWithoutConsumers(counted: Counted): Promise<Counts> {
    const { clock, signal, consumers } = this.client
    for (const waitMs of RECOUNT_WAITS_MS) {
      if ([...consumers.values()].some((queue) => counted.queues.includes(queue))) return undefined
      const counts = await this.countOnce(counted)
      if (counts !== undefined) return counts
      await sleep(clock, waitMs * (0.5 + Math.random()), signal)
    }
    return this.countOnce(counted)
  }

  private async countOnce({ queues, optional }: Counted): Promise<Counts> {
    const counts = new Map<string, number>()
    const pending = [...queues]
    // The broker closes the channel at a missing queue, so the rest are counted on a new one.
    for (;;) {
      try {
        return await this.client.withChannel(async (channel) => {
          for (let queue = pending[0]; queue !== undefined; queue = pending[0]) {
            const reply = await count(channel, queue, this.client.clock)
            if (reply?.consumerCount !== 0) return undefined
            counts.set(queue, reply.messageCount)
            pending.shift()
          }
          return counts
        })
      } catch (error) {
        if (!isMissing(error) || !optional.has(pending.shift() ?? '')) throw error
      }
    }
  }
}

function totalOf(counts: ReadonlyMap<string, number>): number {
  return [...counts.values()].reduce((total, each) => total + each, 0)
}
