import { randomUUID } from 'node:crypto'
import { hasQueue, type Failure } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import { existingOf } from '../topology/existing.js'
import { deadLetterQueue } from '../topology/names.js'
import { existingQueueOf, requeueTarget } from '../topology/queues.js'
import { contentOf, fromAmqp, redeliveriesOf } from '../wire.js'
import type { ConsumerChannel } from './consumer-channel.js'
import { MessageMover } from './message-mover.js'
import type { ConsumerScope } from './scope.js'
import { matcherOf } from './topic-pattern.js'

/** Half a quorum queue's default delivery limit, and more redeliveries than it takes to find a poison message. */
const MOVE_AT_REDELIVERIES = 10

export interface ExistingQueueFilter {
  /** Moves a delivery elsewhere if the handlers must not get it, and returns whether it did. */
  diverts(queue: string, raw: AmqpMessage): boolean
  close(): Promise<void>
}

/**
 * An existing queue was not made for this contract. It may be bound to other kinds of message, which become dead
 * letters. And it may drop a message after 20 redeliveries, to which each pause or reconnect adds one, so a message
 * that keeps coming back moves to one of Waybill's queues.
 */
export function existingQueueFilter(channel: ConsumerChannel, scope: ConsumerScope): ExistingQueueFilter | undefined {
  const { subscription, sender, clock, logger } = scope
  const existingQueue = existingQueueOf(subscription)
  const existing = existingOf(subscription.channel)
  if (existing === undefined || existingQueue === undefined) return undefined
  const matches = matcherOf(existing.bindingKey)
  const mover = new MessageMover(channel, scope)

  const divert = (raw: AmqpMessage, queue: string, failure?: Failure): true => {
    // An empty attribute reads as an absent one, so the copy gains no id.
    const { id = '', type = '', source = '', sentAt = clock.now(), ...rest } = fromAmqp(raw, subscription.channel)
    const content = contentOf({ ...rest, id, type, source, sentAt, failure })
    mover.move(raw, async () => {
      if (hasQueue(subscription, 'dead-letters')) await sender.store(subscription, queue, content)
    })
    return true
  }

  const diverts = (queue: string, raw: AmqpMessage): boolean => {
    if (queue !== existingQueue) return false
    const { exchange, routingKey } = raw.fields
    if (exchange === existing.name && !matches(routingKey)) {
      const fields = { contract: subscription.channel.contract, group: subscription.group, routingKey }
      logger.error(fields, 'A message of another kind was not handled')
      const error = `its routing key ${JSON.stringify(routingKey)} does not match "${existing.bindingKey}"`
      const failure: Failure = {
        ref: randomUUID(),
        reason: 'invalid-payload',
        error,
        attempts: 0,
        failedAt: clock.now(),
      }
      return divert(raw, deadLetterQueue(subscription), failure)
    }
    const redeliveries = redeliveriesOf(raw)
    if (redeliveries < MOVE_AT_REDELIVERIES || redeliveries === Infinity) return false
    return hasQueue(subscription, 'retry') && divert(raw, requeueTarget(subscription, undefined))
  }

  return { diverts, close: () => mover.close() }
}
