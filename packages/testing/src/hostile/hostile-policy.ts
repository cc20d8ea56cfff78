import type { Connection, Delivery, Failure, Harness, Message, Subscription } from '@waybill/core/internal'
import type { DeliveryPolicy, PendingDelivery, Waiting } from '../delivery-buffer.js'
import type { MessageLog } from '../message-log.js'
import { RedeliveryInjector } from './redelivery-injector.js'
import { Reorderer } from './reorderer.js'
import { RerunCounter } from './rerun-counter.js'
import { ResendFilter } from './resend-filter.js'
import { SeededRandom } from './seeded-random.js'

type Handler = Parameters<Harness['register']>[0]

const LOSE_MESSAGE = 0.3
const CUT_BATCHES = 0.3

/** A sequence of random numbers, and the order that follows from it. */
interface Chance {
  readonly random: SeededRandom
  readonly reorderer: Reorderer
}

/**
 * Hostile mode: loses, repeats and reorders messages as far as each handler's guarantee allows. It never makes a
 * message wait for the clock.
 */
export class HostilePolicy implements DeliveryPolicy {
  readonly reruns = new RerunCounter()
  private readonly messages: Chance
  /** Requests are delivered while handlers run, so their timing must not change what is drawn for other messages. */
  private readonly requests: Chance
  private readonly resends = new ResendFilter()
  private readonly handlers = new WeakMap<Subscription, Handler>()
  /** By the subscription's name, which competing buses share. */
  private readonly injectors = new Map<string, RedeliveryInjector>()

  constructor(
    seed: number,
    private readonly log: MessageLog,
    private readonly now: () => number,
  ) {
    const isRepeat = ({ subscription, delivery }: PendingDelivery): boolean =>
      this.injectorOf(subscription).isRepeat(delivery)
    const chance = (random: SeededRandom): Chance => ({ random, reorderer: new Reorderer(random, log, isRepeat) })
    this.messages = chance(new SeededRandom(seed))
    this.requests = chance(new SeededRandom(seed, 'requests'))
  }

  register(handler: Handler): void {
    this.handlers.set(handler.subscription, handler)
  }

  pick(waiting: readonly PendingDelivery[]): readonly PendingDelivery[] {
    const free = waiting.filter((pending) => !this.injectorOf(pending.subscription).holdsKeyOf(pending.delivery))
    const exempt = free.filter(({ subscription }) => this.isExempt(subscription))
    if (exempt.length > 0) return exempt
    const firsts = firstOfEachKey(free)
    const requests = firsts.filter(({ subscription }) => subscription.channel.query)
    if (requests.length > 0) return this.requests.reorderer.next(requests)
    return firsts.length === 0 ? [] : this.messages.reorderer.next(firsts)
  }

  deliver(pending: PendingDelivery, waiting: Waiting): void {
    const { subscription, delivery, intake } = pending
    const handler = this.handlers.get(subscription)
    if (handler?.delivery === 'at-most-once') {
      if (this.chanceOf(subscription).random.chance(LOSE_MESSAGE)) void delivery.ack()
      else intake.deliver(delivery)
    } else if (handler === undefined || this.isExempt(subscription)) intake.deliver(delivery)
    else {
      const deduplicated = handler.delivery === 'effectively-once' || handler.dedupe !== undefined
      this.injectorOf(subscription).deliver(pending, waiting, { deduplicated, batched: handler.batch !== undefined })
    }
  }

  cutsBatches(): boolean {
    return this.messages.random.chance(CUT_BATCHES)
  }

  entered(delivery: Delivery): void {
    for (const injector of this.injectors.values()) injector.entered(delivery)
  }

  batchCalled(deliveries: readonly Delivery[]): void {
    for (const injector of this.injectors.values()) injector.batchCalled(deliveries)
  }

  failed(delivery: Delivery): void {
    for (const injector of this.injectors.values()) injector.failed(delivery)
  }

  parked(subscription: Subscription, { key, failure }: Message & { readonly failure: Failure }): void {
    this.injectorOf(subscription).repeats.parked(key, failure.ref)
  }

  unparked({ ref }: Failure): void {
    this.forgetSends()
    for (const { repeats } of this.injectors.values()) repeats.unparked(ref)
  }

  /** Wraps a connection, so that the policy learns of redrives and rewinds, and can drop resends. */
  wrap(real: Connection): Connection {
    return {
      ...real,
      send: (channel, batch) => this.resends.send(real, channel, batch),
      rewind: async (subscription, to) => {
        const result = (await real.rewind?.(subscription, to)) ?? 'active'
        if (result === 'done') {
          this.forgetSends()
          this.injectors.delete(subscription.name)
        }
        return result
      },
      deadLetters: (subscription) => {
        const letters = real.deadLetters(subscription)
        return {
          ...letters,
          requeue: (message) => {
            this.forgetSends()
            return letters.requeue(message)
          },
        }
      },
    }
  }

  private forgetSends(): void {
    this.resends.forget()
    this.reruns.forget()
  }

  private chanceOf({ channel }: Subscription): Chance {
    return channel.query ? this.requests : this.messages
  }

  private injectorOf(subscription: Subscription): RedeliveryInjector {
    const { name, channel } = subscription
    const injector =
      this.injectors.get(name) ?? new RedeliveryInjector(channel.ordered, this.chanceOf(subscription).random, this.now)
    this.injectors.set(name, injector)
    return injector
  }

  /**
   * A rate-limited handler of expiring messages gets no faults: an extra run or another order could make a message
   * expire.
   */
  private isExempt(subscription: Subscription): boolean {
    return this.handlers.get(subscription)?.rateLimit !== undefined && this.log.expires(subscription.channel)
  }
}

/** On an unordered channel, each message counts as the first of its key. */
function firstOfEachKey(waiting: readonly PendingDelivery[]): PendingDelivery[] {
  const seen = new Set<string>()
  return waiting.filter(({ subscription, delivery }) => {
    if (!subscription.channel.ordered) return true
    const key = `${subscription.name} ${delivery.message.key}`
    return !seen.has(key) && seen.add(key)
  })
}
