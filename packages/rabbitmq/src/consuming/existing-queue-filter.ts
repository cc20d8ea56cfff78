import { randomUUID } from 'node:crypto'
import { keepsCopies, lifetime, type Failure, type Logger } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import { existingOf } from '../topology/existing.js'
import type { ConsumerChannel } from './consumer-channel.js'
import { deadLetterQueue } from '../topology/names.js'
import { relay, type RelayScope } from './message-mover.js'
import { existingQueueOf, requeueTarget } from '../topology/queues.js'
import { matcherOf } from './topic-pattern.js'
import { contentOf, fromAmqp, redeliveriesOf } from '../wire.js'

/** Half a quorum queue's default delivery limit, and more than it takes to find a message that kills its worker. */
const MOVE_AT_REDELIVERIES = 10

export interface ExistingQueueFilter {
  /** Takes a delivery out of the handlers' way, and tells whether it did. */
  diverts(queue: string, raw: ConsumeMessage): boolean
  /** Finishes the moves that are under way, which would otherwise be made twice. Never rejects. */
  close(): Promise<void>
}

export interface CustomsScope extends RelayScope {
  readonly logger: Logger
}

/**
 * An existing queue was not made for this contract. It may be bound to other kinds of message, which become dead
 * letters. And it may drop what has come back 20 times, as all that is prefetched does at each pause or reconnect, so
 * such a message moves to a queue of Waybill's.
 */
export function existingQueueFilter(inlet: ConsumerChannel, scope: CustomsScope): ExistingQueueFilter | undefined {
  const { subscription, sender, clock, logger } = scope
  const { channel, group } = subscription
  const foreignQueue = existingQueueOf(subscription)
  const adopted = existingOf(channel)
  if (adopted === undefined || foreignQueue === undefined) return undefined
  const belongs = matcherOf(adopted.bindingKey)
  const { name: adoptedName, bindingKey } = adopted
  const life = lifetime(inlet.lease)
  const moves = new Set<Promise<void>>()

  function divert(raw: ConsumeMessage, queue: string, failure?: Failure): void {
    // An empty attribute reads as an absent one, so the copy gains no id.
    const { id = '', type = '', source = '', sentAt = clock.now(), ...rest } = fromAmqp(raw)
    const content = contentOf({ ...rest, id, type, source, sentAt, failure })
    const store = async (): Promise<void> => {
      if (keepsCopies(subscription)) await sender.store(subscription, queue, content)
    }
    const move = relay(raw, store, { ...scope, inlet, signal: life.signal }).finally(() => moves.delete(move))
    moves.add(move)
  }

  function diverts(queue: string, raw: ConsumeMessage): boolean {
    if (queue !== foreignQueue) return false
    const { exchange, routingKey } = raw.fields
    if (exchange === adoptedName && !belongs(routingKey)) {
      const error = `its routing key ${JSON.stringify(routingKey)} does not match "${bindingKey}"`
      logger.error({ contract: channel.contract, group, routingKey }, 'A message of another kind was not handled')
      const failure = {
        ref: randomUUID(),
        reason: 'invalid-payload',
        error,
        attempts: 0,
        failedAt: clock.now(),
      } as const
      divert(raw, deadLetterQueue(subscription), failure)
      return true
    }
    const redeliveries = redeliveriesOf(raw)
    if (redeliveries < MOVE_AT_REDELIVERIES || redeliveries === Infinity || !keepsCopies(subscription)) return false
    divert(raw, requeueTarget(subscription, undefined))
    return true
  }

  async function close(): Promise<void> {
    life.abort()
    await Promise.all(moves)
  }

  return { diverts, close }
}
