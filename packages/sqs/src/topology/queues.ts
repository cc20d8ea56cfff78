import { hasQueue, type Channel, type Subscription } from 'waybill/transport'
import { existingQueue, existingTarget } from './existing.js'
import { deadLetterName, liveName, waitName } from './names.js'

/** The names of a subscription's queues. */
interface Queues {
  /** An existing queue of another service. Waybill reads it, and never stores a copy in it. */
  readonly foreign: string | undefined
  /** Waybill's live queue. Beside a foreign one, it holds only retries and redrives. */
  readonly own: string | undefined
  /** For delays of more than SQS's 15 minutes. */
  readonly wait: string | undefined
  readonly dead: string | undefined
}

/** The queue or topic that a channel's messages are sent to. */
export function targetOf(channel: Channel): string {
  return existingTarget(channel) ?? liveName(channel.name, channel.ordered)
}

export function queuesOf(subscription: Subscription): Queues {
  const { name, channel } = subscription
  const foreign = existingQueue(subscription)
  return {
    foreign,
    own: foreign === undefined || hasQueue(subscription, 'retry') ? liveName(name, channel.ordered) : undefined,
    wait: hasQueue(subscription, 'retry') ? waitName(name) : undefined,
    dead: hasQueue(subscription, 'dead-letters') ? deadLetterName(name, channel.ordered) : undefined,
  }
}
