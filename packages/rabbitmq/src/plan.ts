import type { Channel, Resource, Subscription } from '@waybill/core/transport'
import { CONSUMER_TIMEOUT_MS, DEAD_LETTER_DELIVERY_LIMIT, DELIVERY_LIMIT, WAIT_TIERS_MS } from './limits.js'
import { deadLetterQueue, DEFAULT_EXCHANGE, partitionsOf, sourceQueueFor, sourcesOf, waitQueue } from './names.js'

type Arguments = Readonly<Record<string, string | number | boolean>>

export interface Exchange extends Resource {
  readonly kind: 'exchange'
  readonly type: 'direct' | 'fanout'
  readonly arguments: Arguments
}

export interface Queue extends Resource {
  readonly kind: 'queue'
  readonly arguments: Arguments
  /** Part of the queue and not a resource of its own, so that a queue is never created again without it. */
  readonly binding?: { readonly exchange: string; readonly routingKey: string }
}

export type RabbitmqResource = Exchange | Queue

/**
 * The one argument of an exchange that the broker compares in a redeclaration is the name of its alternate exchange.
 * It records the partition count, atomically. No exchange of that name exists, so it routes nothing.
 */
export const PARTITIONS_ARGUMENT = 'alternate-exchange'
export const PARTITIONS_PREFIX = 'waybill.partitions.'

export function planChannel(channel: Channel): RabbitmqResource[] {
  const { name, kind, ordered } = channel
  const exchange: Exchange = {
    kind: 'exchange',
    name,
    role: 'support',
    type: ordered ? 'direct' : 'fanout',
    arguments: ordered ? { [PARTITIONS_ARGUMENT]: `${PARTITIONS_PREFIX}${partitionsOf(channel)}` } : {},
  }
  return kind === 'command' ? [exchange, ...sourceQueues({ name, channel, group: undefined })] : [exchange]
}

export function planSubscription(subscription: Subscription): RabbitmqResource[] {
  const { kind, ordered } = subscription.channel
  const deadLetters: Queue = {
    kind: 'queue',
    name: deadLetterQueue(subscription),
    role: 'dead-letters',
    arguments: { 'x-delivery-limit': DEAD_LETTER_DELIVERY_LIMIT, 'x-consumer-timeout': CONSUMER_TIMEOUT_MS },
  }
  return [
    deadLetters,
    ...(kind === 'event' ? sourceQueues(subscription) : []),
    ...(ordered ? [] : waitQueues(subscription)),
  ]
}

function sourceQueues(subscription: Subscription): Queue[] {
  const { channel } = subscription
  return sourcesOf(subscription).map(({ queue, routingKey }) => ({
    kind: 'queue',
    name: queue,
    role: 'source',
    binding: { exchange: channel.name, routingKey },
    arguments: {
      ...deadLetteringTo(deadLetterQueue(subscription)),
      'x-delivery-limit': DELIVERY_LIMIT,
      'x-consumer-timeout': CONSUMER_TIMEOUT_MS,
      ...(channel.ordered && { 'x-single-active-consumer': true }),
    },
  }))
}

/**
 * The broker refuses to dead-letter a message into a queue in which it has died before. A waiting copy has no such
 * history: it is published anew for each wait, and goes from its tier straight to the source.
 */
function waitQueues(subscription: Subscription): Queue[] {
  return WAIT_TIERS_MS.map((tierMs) => ({
    kind: 'queue',
    name: waitQueue(subscription, tierMs),
    role: 'support',
    arguments: { ...deadLetteringTo(sourceQueueFor(subscription, undefined)), 'x-message-ttl': tierMs },
  }))
}

function deadLetteringTo(queue: string): Arguments {
  return {
    'x-dead-letter-exchange': DEFAULT_EXCHANGE,
    'x-dead-letter-routing-key': queue,
    'x-dead-letter-strategy': 'at-least-once',
    // Under the default, `drop-head`, the broker silently falls back to at-most-once.
    'x-overflow': 'reject-publish',
  }
}
