import type { Connection, Delivery, Harness, Subscription } from '@waybill/core/internal'
import type { PendingDelivery, DeliveryPolicy } from '../delivery-buffer.js'
import type { MessageLog } from '../message-log.js'
import { RedeliveryInjector } from './redelivery-injector.js'
import { Reorderer } from './reorderer.js'
import { ResendFilter } from './resend-filter.js'
import { SeededRandom } from './seeded-random.js'

type Handler = Parameters<Harness['register']>[0]

const LOSE_MESSAGE = 0.3

/**
 * Hostile mode: loses, repeats and reorders messages as far as each handler's guarantee allows. It never makes a
 * message wait for the clock.
 */
export class HostilePolicy implements DeliveryPolicy {
  private readonly random: SeededRandom
  private readonly reorderer: Reorderer
  private readonly resends = new ResendFilter()
  private readonly handlers = new WeakMap<Subscription, Handler>()
  /** By the subscription's name, which competing buses share. */
  private readonly injectors = new Map<string, RedeliveryInjector>()

  constructor(
    seed: number,
    private readonly log: MessageLog,
    private readonly now: () => number,
  ) {
    this.random = new SeededRandom(seed)
    this.reorderer = new Reorderer(this.random, log, ({ subscription, delivery }) =>
      this.injectorOf(subscription).isRepeat(delivery),
    )
  }

  register(handler: Handler): void {
    this.handlers.set(handler.subscription, handler)
  }

  pick(waiting: readonly PendingDelivery[]): readonly PendingDelivery[] {
    const exempt = waiting.filter(({ subscription }) => this.isExempt(subscription))
    return exempt.length > 0 ? exempt : this.reorderer.next(waiting)
  }

  deliver(pending: PendingDelivery): void {
    const { subscription, delivery, intake } = pending
    const handler = this.handlers.get(subscription)
    if (handler?.delivery === 'at-most-once') {
      if (this.random.chance(LOSE_MESSAGE)) void delivery.ack()
      else intake.deliver(delivery)
    } else if (handler === undefined || this.isExempt(subscription)) intake.deliver(delivery)
    else {
      const deduplicated = handler.delivery === 'effectively-once' || handler.dedupe !== undefined
      this.injectorOf(subscription).deliver(pending, deduplicated)
    }
  }

  entered(delivery: Delivery): void {
    for (const injector of this.injectors.values()) injector.entered(delivery)
  }

  /** Wraps a connection, so that the policy learns of failures, redrives and rewinds, and can drop resends. */
  wrap(real: Connection): Connection {
    const failed = (subscription: Subscription, id: string): void => this.injectorOf(subscription).failed(id)
    return {
      ...real,
      send: (channel, batch) => this.resends.send(real, channel, batch),
      defer(subscription, message, delayMs) {
        failed(subscription, message.id)
        return real.defer(subscription, message, delayMs)
      },
      rewind: async (subscription, to) => {
        const result = (await real.rewind?.(subscription, to)) ?? 'active'
        if (result === 'done') {
          this.resends.forget()
          this.injectors.delete(subscription.name)
        }
        return result
      },
      deadLetters: (subscription) => {
        const letters = real.deadLetters(subscription)
        return {
          ...letters,
          write(letter) {
            failed(subscription, letter.id)
            return letters.write(letter)
          },
          requeue: (message) => {
            this.resends.forget()
            return letters.requeue(message)
          },
        }
      },
    }
  }

  private injectorOf({ name, channel }: Subscription): RedeliveryInjector {
    const injector = this.injectors.get(name) ?? new RedeliveryInjector(channel.ordered, this.random, this.now)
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
