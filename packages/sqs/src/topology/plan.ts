import { commandSubscription, type Channel, type Resource, type Subscription } from 'waybill/transport'
import { attributesOf, existingTarget, filterPolicyOf } from './existing.js'
import { MAX_DELAY_SECONDS, MAX_RECEIVE_COUNT, MAX_RETENTION_SECONDS } from '../limits.js'
import { isFifo, liveName } from './names.js'
import { queuesOf, targetOf } from './queues.js'

/** Plans refer to each other by name, since an ARN depends on the account. */
interface SqsResource extends Resource {
  /** For an existing resource: the name of Waybill's own of the same kind, which must not exist beside it. */
  readonly replaces?: string | undefined
  /** The key that a queue or topic is created with. */
  readonly kmsKeyId?: string | undefined
}

export interface TopicPlan extends SqsResource {
  readonly kind: 'topic'
  readonly fifo: boolean
}

export interface QueuePlan extends SqsResource {
  readonly kind: 'queue'
  readonly fifo: boolean
  /** The shortest retention that is no conflict. */
  readonly retentionSeconds: number
  /** The lowest size limit that is no conflict. Absent for a foreign queue, which gets no copies. */
  readonly maxMessageBytes?: number
  /** Where SQS moves a message that was received too often. */
  readonly deadLetterQueue?: string | undefined
  /** It is high, since every stop, crash and wait behind a failing message counts as a receive. */
  readonly maxReceiveCount?: number | undefined
  /** The topic that may send to the queue. */
  readonly topic?: string | undefined
  /** For a broadcast: how long the queue stays without a heartbeat. */
  readonly lingerMs?: number | undefined
}

/** An SNS subscription. Its name is that of the queue to which it delivers. */
export interface SubscriptionPlan extends SqsResource {
  readonly kind: 'subscription'
  readonly topic: string
  /** Where SNS puts a message that it cannot deliver. */
  readonly deadLetterQueue?: string | undefined
  /** Off for an existing topic: raw delivery discards a message with over ten attributes, and omits SNS's message id. */
  readonly rawMessageDelivery?: boolean
  /** As JSON. */
  readonly filterPolicy?: string | undefined
  /** For a broadcast: how the names of all its event's broadcast queues start. */
  readonly prefix?: string | undefined
}

export type Plan = TopicPlan | QueuePlan | SubscriptionPlan

export function planChannel(channel: Channel, maxMessageBytes: number): Plan[] {
  // A reply goes straight to the queue that its address names.
  if (channel.addressed === true) return []
  // Called for its refusal, which should come at the start and not with the first send.
  attributesOf(channel)
  const [name, existing] = [targetOf(channel), existingTarget(channel) !== undefined]
  if (channel.kind === 'event') return [{ kind: 'topic', name, role: 'support', existing, fifo: channel.ordered }]
  return existing
    ? [foreignQueue(name, channel.name, channel)]
    : ownQueues(commandSubscription(channel), maxMessageBytes)
}

export function planSubscription(subscription: Subscription, maxMessageBytes: number): Plan[] {
  const { channel, broadcast } = subscription
  const { foreign, dead } = queuesOf(subscription)
  if (channel.kind === 'command') return foreign === undefined ? [] : ownQueues(subscription, maxMessageBytes)
  if (channel.addressed === true) return ownQueues(subscription, maxMessageBytes)
  const topic = targetOf(channel)
  const base = { kind: 'subscription', role: 'support', topic, watched: true } as const
  const queues = ownQueues(subscription, maxMessageBytes, topic)
  const name = liveName(subscription.name, channel.ordered)
  if (foreign !== undefined) {
    return [
      foreignQueue(foreign, subscription.name, channel),
      { ...base, name: foreign, existing: true, replaces: name },
      ...queues,
    ]
  }
  const delivery = { rawMessageDelivery: existingTarget(channel) === undefined, filterPolicy: filterPolicyOf(channel) }
  const watched = queues.map((queue) => (queue.role === 'source' ? { ...queue, watched: true } : queue))
  return [...watched, { ...base, ...delivery, name, deadLetterQueue: dead, prefix: broadcast?.prefix }]
}

/** One process's own queue, which no topic feeds. */
export function isReplyQueue(plan: Plan): boolean {
  return plan.kind === 'queue' && plan.lingerMs !== undefined && plan.topic === undefined
}

function foreignQueue(name: string, stem: string, { ordered, transient, retentionMs }: Channel): QueuePlan {
  const retentionSeconds = transient === true ? 0 : Math.ceil(retentionMs / 1000)
  // Without `orderBy`, Waybill's own queue is no conflict: it is still read, for retries.
  const replaces = ordered ? liveName(stem, true) : undefined
  return { kind: 'queue', name, role: 'source', existing: true, fifo: ordered, retentionSeconds, replaces }
}

function ownQueues(subscription: Subscription, maxMessageBytes: number, topic?: string): QueuePlan[] {
  const { own, wait, dead } = queuesOf(subscription)
  const { channel, broadcast } = subscription
  const queue = (name: string, role: Resource['role'], retentionSeconds: number): QueuePlan => ({
    kind: 'queue',
    name,
    role,
    fifo: isFifo(name),
    retentionSeconds,
    maxMessageBytes,
  })
  const plans: QueuePlan[] = []
  // A message that SQS moves from a standard queue keeps its age, so dead letters get the longest retention there is.
  if (dead !== undefined) plans.push({ ...queue(dead, 'dead-letters', MAX_RETENTION_SECONDS), topic })
  if (wait !== undefined) plans.push(queue(wait, 'support', MAX_RETENTION_SECONDS))
  if (own === undefined) return plans
  // A delay counts against the retention.
  const seconds = Math.ceil(channel.retentionMs / 1000) + (wait === undefined ? 0 : MAX_DELAY_SECONDS)
  const retentionSeconds = Math.min(seconds, MAX_RETENTION_SECONDS)
  const redrive = dead === undefined ? {} : { deadLetterQueue: dead, maxReceiveCount: MAX_RECEIVE_COUNT }
  return [...plans, { ...queue(own, 'source', retentionSeconds), ...redrive, topic, lingerMs: broadcast?.lingerMs }]
}
