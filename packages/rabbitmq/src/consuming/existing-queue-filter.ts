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

export interface ExistingQueueFilter {
  /** Moves a delivery elsewhere if the handlers must not get it, and returns whether it did. */
  diverts(queue: string, raw: AmqpMessage): boolean
  close(): Promise<void>
}

/**
 * An existing queue was not made for this contract. It may be bound to other kinds of message, which become dead
 * letters. And a quorum queue drops a message at its delivery limit, which AMQP does not show, and to which each pause,
 * stop or crash adds one. So a message that has come back moves to one of Waybill's queues.
 */
export function existingQueueFilter(channel: ConsumerChannel, scope: ConsumerScope): ExistingQueueFilter | undefined {
  const { subscription, sender, clock, logger } = scope
  const existingQueue = existingQueueOf(subscription)
  const existing = existingOf(subscription.channel)
  if (existing === undefined || existingQueue === undefined) return undefined
  const matchers = existing.bindingKeys.map(matcherOf)
  const headers = Object.entries(existing.headers ?? {})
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

  const mismatchOf = ({ fields: { exchange, routingKey }, properties }: AmqpMessage): string | undefined => {
    if (exchange !== existing.name) return undefined
    if (!matchers.some((matches) => matches(routingKey))) {
      return `its routing key ${JSON.stringify(routingKey)} does not match "${existing.bindingKeys.join('" or "')}"`
    }
    const [name, value] = headers.find(([name, value]) => properties.headers?.[name] !== value) ?? []
    return name && `its header ${name} is not ${JSON.stringify(value)}`
  }

  const diverts = (queue: string, raw: AmqpMessage): boolean => {
    if (queue !== existingQueue) return false
    const error = mismatchOf(raw)
    if (error !== undefined) {
      const { routingKey } = raw.fields
      const fields = { contract: subscription.channel.contract, group: subscription.group, routingKey }
      logger.error(fields, 'A message of another kind was not handled')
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
    if (redeliveries === 0 || redeliveries === Infinity) return false
    return hasQueue(subscription, 'retry') && divert(raw, requeueTarget(subscription, undefined))
  }

  return { diverts, close: () => mover.close() }
}
