import { keepsCopies, type Channel, type Subscription } from '@waybill/core/transport'
import { existingQueue, existingTarget } from './existing.js'
import { deadLetterName, liveName, waitName } from './names.js'

/** The names of a subscription's queues. */
interface Queues {
  /** Someone else's, which is read and never gets a copy. */
  readonly foreign: string | undefined
  /** Waybill's live queue. Beside a foreign one, it holds only retries and redrives. */
  readonly own: string | undefined
  /** For waits that are longer than one SQS delay. */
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
  const copies = keepsCopies(subscription)
  const waits = copies && !channel.ordered
  return {
    foreign,
    own: foreign === undefined || waits ? liveName(name, channel.ordered) : undefined,
    wait: waits ? waitName(name) : undefined,
    dead: copies ? deadLetterName(name, channel.ordered) : undefined,
  }
}
