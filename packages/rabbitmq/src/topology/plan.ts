import { commandSubscription, keepsCopies, type Channel, type Subscription } from '@waybill/core/transport'
import { existingOf } from './existing.js'
import {
  CONSUMER_TIMEOUT_MS,
  DELIVERY_LIMIT,
  DISCONNECTED_TIMEOUT_MS,
  NO_DELIVERY_LIMIT,
  TRANSIENT,
} from '../limits.js'
import {
  deadLetterQueue,
  DEFAULT_EXCHANGE,
  dropsQueue,
  dueQueue,
  hasWaits,
  partitionsMarker,
  partitionsOf,
  routingKeysOf,
  scanLockQueue,
  delayExchange,
  delayQueue,
} from './names.js'
import {
  PARTITIONS_ARGUMENT,
  PARTITIONS_PREFIX,
  type Arguments,
  type Binding,
  type Exchange,
  type ExistingQueueOrExchange,
  type Queue,
  type RabbitmqResource,
} from './resources.js'
import { existingQueueOf, needsDueQueue, sourceQueuesOf } from './queues.js'
import { DELAY_TIERS_MS } from '../delays/tiers.js'

const LONG_HOLD: Arguments = { 'x-delivery-limit': NO_DELIVERY_LIMIT, 'x-consumer-timeout': CONSUMER_TIMEOUT_MS }
const SINGLE_ACTIVE_CONSUMER: Arguments = { 'x-single-active-consumer': true }
/** At a limit, which any policy can add, the default is to drop the oldest message in silence. */
const REFUSES_WHEN_FULL: Arguments = { 'x-overflow': 'reject-publish' }
const PROMPT_FAILOVER: Arguments = { 'x-consumer-disconnected-timeout': DISCONNECTED_TIMEOUT_MS }

export function planChannel(channel: Channel): RabbitmqResource[] {
  const { name, kind, transient } = channel
  const adopted = existingOf(channel)
  if (adopted !== undefined && kind === 'command') return [existingQueue(adopted.name)]
  if (adopted !== undefined) return [{ kind: 'exchange', name: adopted.name, role: 'support', existing: true }]
  // A transient command has no queue before its first handler, since it need not wait for one.
  if (kind === 'event' || transient === true) return exchanges(channel)
  const subscription = commandSubscription(channel)
  return [...exchanges(channel), ...sourceQueues(subscription), ...delayQueues(subscription)]
}

export function planSubscription(subscription: Subscription): RabbitmqResource[] {
  const planned = new Set(planChannel(subscription.channel).flatMap(({ kind, name }) => (kind === 'queue' ? name : [])))
  const queues = [
    ...(keepsCopies(subscription) ? deadLetterQueues(subscription) : []),
    ...sourceQueues(subscription),
    ...(needsDueQueue(subscription)
      ? [withOptional(PROMPT_FAILOVER, quorumQueue(dueQueue(subscription), 'support', sourceArguments(subscription)))]
      : []),
    ...delayQueues(subscription),
  ]
  return queues.filter(({ name }) => !planned.has(name))
}

function exchanges(channel: Channel): Exchange[] {
  if (channel.ordered) {
    const count = { [PARTITIONS_ARGUMENT]: `${PARTITIONS_PREFIX}${partitionsOf(channel)}` }
    return [exchange(channel.name, 'direct', count), exchange(partitionsMarker(channel), 'fanout')]
  }
  const live = exchange(channel.name, 'fanout')
  return takesDelays(channel) ? [live, exchange(delayExchange(channel), 'direct')] : [live]
}

function sourceQueues(subscription: Subscription): (Queue | ExistingQueueOrExchange)[] {
  const { channel, broadcast } = subscription
  const foreign = existingQueueOf(subscription)
  if (foreign !== undefined) return [existingQueue(foreign)]
  if (channel.transient === true) return [withDropsQueue(subscription, transientQueue(subscription))]
  if (broadcast !== undefined) return [withDropsQueue(subscription, broadcastQueue(subscription, broadcast.lingerMs))]
  const { maxMessages, maxBytes, ordered } = channel
  const share = (cap: number): number => Math.ceil(cap / partitionsOf(channel))
  const given = {
    ...sourceArguments(subscription),
    ...(ordered && SINGLE_ACTIVE_CONSUMER),
    ...(maxMessages !== undefined && { 'x-max-length': share(maxMessages) }),
    ...(maxBytes !== undefined && { 'x-max-length-bytes': share(maxBytes) }),
  }
  const bindings = liveBindings(channel)
  return sourceQueuesOf(subscription).map((name, partition) =>
    withOptional(PROMPT_FAILOVER, quorumQueue(name, 'source', given, bindings.slice(partition, partition + 1))),
  )
}

function deadLetterQueues(subscription: Subscription): Queue[] {
  // A full journal must drop its oldest notes. If it refused the note of a run's end, that run would count as a crash.
  const overflow = subscription.queues.includes('source') ? REFUSES_WHEN_FULL : {}
  return [
    withOptional(overflow, quorumQueue(deadLetterQueue(subscription), 'dead-letters', LONG_HOLD)),
    quorumQueue(scanLockQueue(subscription), 'dead-letters', {}),
  ]
}

function delayQueues(subscription: Subscription): Queue[] {
  if (!hasWaits(subscription)) return []
  return DELAY_TIERS_MS.map((tierMs) => {
    const bindings = delayBindings(subscription.channel, [tierMs])
    const queue = quorumQueue(
      delayQueue(subscription, tierMs),
      'support',
      { ...LONG_HOLD, ...SINGLE_ACTIVE_CONSUMER },
      bindings,
    )
    return withOptional({ ...REFUSES_WHEN_FULL, ...PROMPT_FAILOVER }, queue)
  })
}

/** A delayed event comes at once, and waits in the process. */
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

function transientQueue({ name, channel, broadcast }: Subscription): Queue {
  const { messages, bytes, keepMs } = TRANSIENT
  const queue = { kind: 'queue', name, role: 'source', watched: true } as const
  const common = { durable: true, bindings: liveBindings(channel) } as const
  const bounded = { 'x-queue-type': 'classic', 'x-max-length': messages, 'x-max-length-bytes': bytes }
  // A group's queue must not expire, since its workers may have no right to create it again.
  if (broadcast === undefined)
    return { ...queue, settings: { ...common, arguments: { ...bounded, 'x-message-ttl': keepMs } } }
  // Whoever so much as looks at a classic queue puts off its expiry.
  const settings = { ...common, autoDelete: true, arguments: { ...bounded, 'x-expires': keepMs } } as const
  return { ...queue, settings, private: true }
}

/** Has the broker dead-letter what `queue` drops into one of the same type and lifetime, which keeps only the newest. */
function withDropsQueue(subscription: Subscription, queue: Queue): Queue {
  const name = dropsQueue(subscription)
  const { 'x-queue-type': type = 'classic', 'x-expires': expiresMs } = queue.settings.arguments
  const given = {
    'x-queue-type': type,
    'x-max-length': 1,
    // Longer, so that it never expires before `queue` does.
    ...(expiresMs !== undefined && { 'x-expires': 2 * Number(expiresMs) }),
  }
  const drops = { name, settings: { ...queue.settings, arguments: given, bindings: [] } }
  const route = { 'x-dead-letter-exchange': DEFAULT_EXCHANGE, 'x-dead-letter-routing-key': name }
  return withOptional(route, { ...queue, settings: { ...queue.settings, dropsQueue: drops } })
}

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
    'x-dead-letter-exchange': DEFAULT_EXCHANGE,
    'x-dead-letter-routing-key': deadLetterQueue(subscription),
    'x-dead-letter-strategy': 'at-least-once',
    // Without it the broker would also dead-letter at most once.
    ...REFUSES_WHEN_FULL,
    'x-delivery-limit': DELIVERY_LIMIT,
    'x-consumer-timeout': CONSUMER_TIMEOUT_MS,
  }
}

function liveBindings(channel: Channel): Binding[] {
  const adopted = existingOf(channel)
  if (adopted !== undefined) return [{ exchange: adopted.name, routingKey: adopted.bindingKey }]
  return routingKeysOf(channel).map((routingKey) => ({ exchange: channel.name, routingKey }))
}

function delayBindings(channel: Channel, tiersMs: readonly number[]): Binding[] {
  if (!takesDelays(channel)) return []
  return tiersMs.map((tierMs) => ({ exchange: delayExchange(channel), routingKey: String(tierMs) }))
}

function takesDelays(channel: Channel): boolean {
  return !channel.ordered && channel.transient !== true && existingOf(channel) === undefined
}
