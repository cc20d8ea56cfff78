import { commandSubscription, hasQueue, takesDelays, type Channel, type Subscription } from 'waybill/transport'
import { DELAY_TIERS_MS } from '../delays/tiers.js'
import * as limits from '../limits.js'
import { existingOf } from './existing.js'
import * as names from './names.js'
import { existingQueueOf, needsDueQueue, sourceQueuesOf } from './queues.js'
import { PARTITIONS_ARGUMENT, PARTITIONS_PREFIX } from './resources.js'
import type { Arguments, Binding, Exchange, ExistingQueueOrExchange, Queue, RabbitmqResource } from './resources.js'

/** For a queue whose messages are held unacknowledged for hours, and requeued any number of times. */
const LONG_HOLD: Arguments = {
  'x-delivery-limit': limits.NO_DELIVERY_LIMIT,
  'x-consumer-timeout': limits.CONSUMER_TIMEOUT_MS,
}
const SINGLE_ACTIVE_CONSUMER: Arguments = { 'x-single-active-consumer': true }
/** Any policy can add a length limit, and by default a full queue silently drops its oldest message. */
const REFUSES_WHEN_FULL: Arguments = { 'x-overflow': 'reject-publish' }
const PROMPT_FAILOVER: Arguments = { 'x-consumer-disconnected-timeout': limits.DISCONNECTED_TIMEOUT_MS }

export function planChannel(channel: Channel): RabbitmqResource[] {
  const { kind, transient } = channel
  // A reply goes through the default exchange, to the queue that its address names.
  if (channel.addressed === true) return []
  const existing = existingOf(channel)
  if (existing !== undefined && kind === 'command') return [existingQueue(existing.name)]
  if (existing !== undefined) return [{ kind: 'exchange', name: existing.name, role: 'support', existing: true }]
  // A transient command has no queue before its first handler, since it need not wait for one.
  if (kind === 'event' || transient === true) return exchanges(channel)
  const subscription = commandSubscription(channel)
  return [...exchanges(channel), ...sourceQueues(subscription), ...delayQueues(subscription)]
}

export function planSubscription(subscription: Subscription): RabbitmqResource[] {
  const planned = new Set(planChannel(subscription.channel).flatMap(({ kind, name }) => (kind === 'queue' ? name : [])))
  const due = quorumQueue(names.dueQueue(subscription), 'support', sourceArguments(subscription))
  const queues = [
    ...deadLetterQueues(subscription),
    ...sourceQueues(subscription),
    ...(needsDueQueue(subscription) ? [withOptional(PROMPT_FAILOVER, due)] : []),
    ...delayQueues(subscription),
  ]
  return queues.filter(({ name }) => !planned.has(name))
}

function exchanges(channel: Channel): Exchange[] {
  if (channel.ordered) {
    const count = { [PARTITIONS_ARGUMENT]: `${PARTITIONS_PREFIX}${names.partitionsOf(channel)}` }
    return [exchange(channel.name, 'direct', count), exchange(names.partitionsMarker(channel), 'fanout')]
  }
  const live = exchange(channel.name, 'fanout')
  return takesDelays(channel, names.TRANSPORT_NAME) ? [live, exchange(names.delayExchange(channel), 'direct')] : [live]
}

function sourceQueues(subscription: Subscription): (Queue | ExistingQueueOrExchange)[] {
  if (!hasQueue(subscription, 'source')) return []
  const { channel, broadcast } = subscription
  const existing = existingQueueOf(subscription)
  if (existing !== undefined) return [existingQueue(existing)]
  if (channel.transient === true) return [withDropsQueue(subscription, transientQueue(subscription))]
  if (broadcast !== undefined && channel.addressed === true) return [replyQueue(subscription, broadcast.lingerMs)]
  if (broadcast !== undefined) return [withDropsQueue(subscription, broadcastQueue(subscription, broadcast.lingerMs))]
  const { maxMessages, maxBytes, ordered } = channel
  const share = (cap: number): number => Math.ceil(cap / names.partitionsOf(channel))
  const given = {
    ...sourceArguments(subscription),
    ...(ordered && SINGLE_ACTIVE_CONSUMER),
    ...(maxMessages !== undefined && { 'x-max-length': share(maxMessages) }),
    ...(maxBytes !== undefined && { 'x-max-length-bytes': share(maxBytes) }),
  }
  const bindings = liveBindings(channel)
  return sourceQueuesOf(subscription).map((name, partition) => {
    const own = ordered ? bindings.slice(partition, partition + 1) : bindings
    return withOptional(PROMPT_FAILOVER, quorumQueue(name, 'source', given, own))
  })
}

function deadLetterQueues(subscription: Subscription): Queue[] {
  if (!hasQueue(subscription, 'dead-letters')) return []
  // A crash log, which has no source, must drop its oldest entries: a run whose end it refused would count as a crash.
  const overflow = hasQueue(subscription, 'source') ? REFUSES_WHEN_FULL : {}
  return [
    withOptional(overflow, quorumQueue(names.deadLetterQueue(subscription), 'dead-letters', LONG_HOLD)),
    quorumQueue(names.scanLockQueue(subscription), 'dead-letters', {}),
  ]
}

function delayQueues(subscription: Subscription): Queue[] {
  if (!hasQueue(subscription, 'retry')) return []
  return DELAY_TIERS_MS.map((tierMs) => {
    const name = names.delayQueue(subscription, tierMs)
    const bindings = delayBindings(subscription.channel, [tierMs])
    const queue = quorumQueue(name, 'support', { ...LONG_HOLD, ...SINGLE_ACTIVE_CONSUMER }, bindings)
    return withOptional({ ...REFUSES_WHEN_FULL, ...PROMPT_FAILOVER }, queue)
  })
}

/** It is also bound to the delay exchange: a delayed event arrives at once, and waits in the process. */
function broadcastQueue({ name, channel }: Subscription, lingerMs: number): Queue {
  const given = {
    ...LONG_HOLD,
    ...PROMPT_FAILOVER,
    ...(channel.ordered && SINGLE_ACTIVE_CONSUMER),
    'x-expires': lingerMs,
  }
  const bindings = [...liveBindings(channel), ...delayBindings(channel, DELAY_TIERS_MS)]
  return { ...quorumQueue(name, 'source', given, bindings), private: true }
}

/** A classic queue would be faster, but its process could get no reply for as long as that queue's node is down. */
function replyQueue({ name }: Subscription, lingerMs: number): Queue {
  return { ...quorumQueue(name, 'source', { ...PROMPT_FAILOVER, 'x-expires': lingerMs }), private: true }
}

function transientQueue({ name, channel, broadcast }: Subscription): Queue {
  const { messages, bytes, keepMs } = limits.TRANSIENT
  const queue = { kind: 'queue', name, role: 'source', watched: true } as const
  const common = { durable: true, bindings: liveBindings(channel) } as const
  const bounded = { 'x-queue-type': 'classic', 'x-max-length': messages, 'x-max-length-bytes': bytes }
  // A group's queue must not expire, since its workers may have no right to create it again.
  if (broadcast === undefined)
    return { ...queue, settings: { ...common, arguments: { ...bounded, 'x-message-ttl': keepMs } } }
  // Even a passive declaration puts off a classic queue's expiry, so it is also deleted with its consumer.
  const settings = { ...common, autoDelete: true, arguments: { ...bounded, 'x-expires': keepMs } } as const
  return { ...queue, settings, private: true }
}

/**
 * A broadcast or transient queue drops its oldest at a limit, because a refusal would fail every publisher. The broker
 * dead-letters those into a queue of the same type and lifetime, which keeps only the newest.
 */
function withDropsQueue(subscription: Subscription, queue: Queue): Queue {
  const name = names.dropsQueue(subscription)
  const { 'x-queue-type': type = 'classic', 'x-expires': expiresMs } = queue.settings.arguments
  const given = {
    'x-queue-type': type,
    'x-max-length': 1,
    // Longer, so that it never expires before `queue` does.
    ...(expiresMs !== undefined && { 'x-expires': 2 * Number(expiresMs) }),
  }
  const drops = { name, settings: { ...queue.settings, arguments: given, bindings: [] } }
  const deadLettering = { 'x-dead-letter-exchange': names.DEFAULT_EXCHANGE, 'x-dead-letter-routing-key': name }
  return withOptional(deadLettering, { ...queue, settings: { ...queue.settings, dropsQueue: drops } })
}

/** Adds arguments that a queue from Waybill 0.1.0 lacks. */
function withOptional(given: Arguments, queue: Queue): Queue {
  const settings = { ...queue.settings, arguments: { ...queue.settings.arguments, ...given } }
  return { ...queue, settings, optionalArguments: Object.keys(given) }
}

function exchange(name: string, type: Exchange['settings']['type'], given: Arguments = {}): Exchange {
  return { kind: 'exchange', name, role: 'support', settings: { type, durable: true, arguments: given } }
}

function quorumQueue(name: string, role: Queue['role'], given: Arguments, bindings: readonly Binding[] = []): Queue {
  const settings = { durable: true, arguments: { 'x-queue-type': 'quorum', ...given }, bindings } as const
  return { kind: 'queue', name, role, settings, watched: bindings.length > 0 }
}

function existingQueue(name: string): ExistingQueueOrExchange {
  return { kind: 'queue', name, role: 'source', existing: true }
}

/** The settings of a queue from which handlers are fed. */
function sourceArguments(subscription: Subscription): Arguments {
  return {
    'x-dead-letter-exchange': names.DEFAULT_EXCHANGE,
    'x-dead-letter-routing-key': names.deadLetterQueue(subscription),
    'x-dead-letter-strategy': 'at-least-once',
    // The strategy above takes effect only with this overflow.
    ...REFUSES_WHEN_FULL,
    'x-delivery-limit': limits.DELIVERY_LIMIT,
    'x-consumer-timeout': limits.CONSUMER_TIMEOUT_MS,
  }
}

function liveBindings(channel: Channel): Binding[] {
  const existing = existingOf(channel)
  if (existing === undefined) {
    return names.routingKeysOf(channel).map((routingKey) => ({ exchange: channel.name, routingKey }))
  }
  // With `all`, the exchange would ignore a header whose name starts with "x-".
  const match = existing.headers && { arguments: { ...existing.headers, 'x-match': 'all-with-x' } }
  return existing.bindingKeys.map((routingKey) => ({ exchange: existing.name, routingKey, ...match }))
}

function delayBindings(channel: Channel, tiersMs: readonly number[]): Binding[] {
  if (!takesDelays(channel, names.TRANSPORT_NAME)) return []
  return tiersMs.map((tierMs) => ({ exchange: names.delayExchange(channel), routingKey: String(tierMs) }))
}
