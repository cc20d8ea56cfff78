import type { Channel, Resource, Subscription } from '@waybill/core/transport'
import { MAX_RETENTION_SECONDS } from './limits.js'
import { deadLetterName, liveName } from './names.js'

export interface TopicPlan extends Resource {
  readonly kind: 'topic'
  readonly ordered: boolean
}

export interface QueuePlan extends Resource {
  readonly kind: 'queue'
  readonly ordered: boolean
  readonly retentionSeconds: number
  /** Where SQS moves a message that was received too often. */
  readonly deadLetterQueue: string | undefined
  /** The topic that may send to it. */
  readonly topic: string | undefined
}

/** Its name is that of the queue which it feeds. */
export interface SubscriptionPlan extends Resource {
  readonly kind: 'subscription'
  readonly topic: string
  /** Where SNS puts a message that it cannot deliver. */
  readonly deadLetterQueue: string
}

export type Plan = TopicPlan | QueuePlan | SubscriptionPlan

export function planChannel(channel: Channel): Plan[] {
  const { kind, name, ordered } = channel
  if (kind === 'command') return planQueues(name, channel, undefined)
  return [{ kind: 'topic', name: liveName(name, ordered), role: 'support', ordered }]
}

export function planSubscription({ name, channel }: Subscription): Plan[] {
  if (channel.kind === 'command') return []
  const topic = liveName(channel.name, channel.ordered)
  const deadLetterQueue = deadLetterName(name, channel.ordered)
  return [
    ...planQueues(name, channel, topic),
    { kind: 'subscription', name: liveName(name, channel.ordered), role: 'support', topic, deadLetterQueue },
  ]
}

/** A message that SQS moves from a standard queue keeps its age, so dead letters get the longest retention there is. */
function planQueues(stem: string, { ordered, retentionMs }: Channel, topic: string | undefined): QueuePlan[] {
  const shared = { kind: 'queue', ordered, topic } as const
  const name = deadLetterName(stem, ordered)
  const retentionSeconds = Math.ceil(retentionMs / 1000)
  return [
    { ...shared, name, role: 'dead-letters', retentionSeconds: MAX_RETENTION_SECONDS, deadLetterQueue: undefined },
    { ...shared, name: liveName(stem, ordered), role: 'source', retentionSeconds, deadLetterQueue: name },
  ]
}
