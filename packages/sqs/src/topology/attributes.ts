import { isDeepStrictEqual } from 'node:util'
import type { QueueAttributeName } from '@aws-sdk/client-sqs'
import { MAX_QUEUE_MESSAGE_BYTES } from '../limits.js'
import { siblingArn } from './names.js'
import type { Plan, QueuePlan, SubscriptionPlan, TopicPlan } from './plan.js'
import { locksOut, withGrant } from './queue-policy.js'

export type QueueAttributes = Partial<Record<QueueAttributeName, string>>
type Attributes = Record<string, string>

/** Without the last two, a FIFO queue takes only 300 requests a second. */
const FIFO_QUEUE: QueueAttributes = {
  FifoQueue: 'true',
  DeduplicationScope: 'messageGroup',
  FifoThroughputLimit: 'perMessageGroupId',
}

/** The lowest size limit that an endpoint gives a queue by default. Some such endpoints refuse a higher one. */
const LOWEST_DEFAULT_BYTES = 256 * 1024

/** What a queue may show for an attribute that has not spread yet, other than nothing. */
const DEFAULTS: Attributes = { MessageRetentionPeriod: String(4 * 86_400) }

export function topicAttributes({ fifo, kmsKeyId }: TopicPlan): Attributes | undefined {
  const attributes: Attributes = fifo ? { FifoTopic: 'true', FifoThroughputScope: 'MessageGroup' } : {}
  if (kmsKeyId !== undefined) attributes.KmsMasterKeyId = kmsKeyId
  return Object.keys(attributes).length === 0 ? undefined : attributes
}

/** The policies are there from the queue's creation: one that is set later takes up to a minute to apply. */
export function queueAttributes(plan: QueuePlan, arns: { deadLetterQueue?: string; topic?: string }): QueueAttributes {
  const attributes: QueueAttributes = {
    MessageRetentionPeriod: String(plan.retentionSeconds),
    ...(plan.fifo ? FIFO_QUEUE : {}),
  }
  // The most, so that the queue also suits a process with a higher `maxMessageBytes`.
  if ((plan.maxMessageBytes ?? 0) > LOWEST_DEFAULT_BYTES)
    attributes.MaximumMessageSize = String(MAX_QUEUE_MESSAGE_BYTES)
  if (plan.kmsKeyId !== undefined) attributes.KmsMasterKeyId = plan.kmsKeyId
  if (arns.deadLetterQueue !== undefined) {
    const policy = { deadLetterTargetArn: arns.deadLetterQueue, maxReceiveCount: plan.maxReceiveCount }
    attributes.RedrivePolicy = JSON.stringify(policy)
  }
  if (arns.topic !== undefined) attributes.Policy = withGrant(undefined, plan.name, arns.topic)
  return attributes
}

export function subscriptionAttributes(plan: SubscriptionPlan, topicArn: string): Attributes {
  const attributes: Attributes = { RawMessageDelivery: String(plan.rawMessageDelivery) }
  if (plan.filterPolicy !== undefined) attributes.FilterPolicy = plan.filterPolicy
  if (plan.deadLetterQueue !== undefined) {
    const deadLetterTargetArn = siblingArn(topicArn, 'sqs', plan.deadLetterQueue)
    attributes.RedrivePolicy = JSON.stringify({ deadLetterTargetArn })
  }
  return attributes
}

/** What stands for the start of an ARN in a plan, which is made without asking AWS for the account. */
const SOME_ARN = 'arn:PARTITION:sns:REGION:ACCOUNT'

/** Adds what a resource is created with, in AWS's words. */
export function withSettings(plan: Plan): Plan {
  return plan.existing === true ? plan : { ...plan, settings: settingsOf(plan) }
}

function settingsOf(plan: Plan): Attributes {
  if (plan.kind === 'topic') return topicAttributes(plan) ?? {}
  if (plan.kind === 'subscription') {
    const [TopicArn, Endpoint] = [siblingArn(SOME_ARN, 'sns', plan.topic), siblingArn(SOME_ARN, 'sqs', plan.name)]
    return { TopicArn, Protocol: 'sqs', Endpoint, ...subscriptionAttributes(plan, TopicArn) }
  }
  const deadLetterQueue = plan.deadLetterQueue && siblingArn(SOME_ARN, 'sqs', plan.deadLetterQueue)
  const topic = plan.topic && siblingArn(SOME_ARN, 'sns', plan.topic)
  // Other tools have low defaults for the size limit, so a plan always names the least that will do.
  return { ...queueAttributes(plan, { deadLetterQueue, topic }), MaximumMessageSize: String(plan.maxMessageBytes) }
}

/** How an existing queue falls short of its plan, if it does. */
export function queueDifference(plan: QueuePlan, actual: QueueAttributes): string | undefined {
  const retention = Number(actual.MessageRetentionPeriod)
  if (retention < plan.retentionSeconds) return `keeps messages for ${retention} s, not ${plan.retentionSeconds} s`
  // A send that is too large for it is refused, and it never gets a copy.
  if (plan.existing === true) return undefined
  const size = Number(actual.MaximumMessageSize)
  const { maxMessageBytes = 0 } = plan
  if (size < maxMessageBytes) return `takes messages of up to ${size} bytes, but maxMessageBytes is ${maxMessageBytes}`
  if (plan.topic !== undefined && locksOut(actual.Policy, plan.topic))
    return `has no policy that lets the topic ${plan.topic} send to it`
  if (plan.topic !== undefined && actual.KmsMasterKeyId?.endsWith('alias/aws/sqs') === true) {
    return 'is encrypted with the key alias/aws/sqs, which SNS may not use'
  }
  return redriveDifference(actual.RedrivePolicy, plan.deadLetterQueue) ?? receiveLimitDifference(plan, actual)
}

/** Whether a queue would suit its plan if the attributes that are absent or at their default were as planned. */
export function mayBeLagging(plan: QueuePlan, actual: QueueAttributes): boolean {
  const shown = Object.entries(actual).filter(([name, value]) => value !== '' && value !== DEFAULTS[name])
  return queueDifference(plan, { ...settingsOf(plan), ...Object.fromEntries(shown) }) === undefined
}

/** Waybill receives a waiting message or a dead letter many times, and SQS would move it out of reach. */
function receiveLimitDifference(plan: QueuePlan, { RedrivePolicy }: QueueAttributes): string | undefined {
  if (!RedrivePolicy) return undefined
  if (plan.role !== 'source') return 'has a redrive policy, which would move away the messages that are kept in it'
  const limit = Number((JSON.parse(RedrivePolicy) as { maxReceiveCount?: unknown }).maxReceiveCount)
  return limit < (plan.maxReceiveCount ?? 0)
    ? `has a maxReceiveCount of ${limit}, not ${plan.maxReceiveCount}`
    : undefined
}

export function subscriptionDifference(plan: SubscriptionPlan, actual: Attributes): string | undefined {
  if (plan.existing === true) return undefined
  const raw = actual.RawMessageDelivery === 'true'
  if (raw !== plan.rawMessageDelivery) return `has raw message delivery turned ${raw ? 'on' : 'off'}`
  // SNS drops what a filter does not match, with no dead letter. An empty policy is how one is removed.
  const parse = (policy = ''): unknown => JSON.parse(policy || '{}')
  if (!isDeepStrictEqual(parse(actual.FilterPolicy), parse(plan.filterPolicy))) {
    return plan.filterPolicy === undefined ? 'has a filter policy' : "does not have the contract's filter policy"
  }
  if (plan.filterPolicy !== undefined && actual.FilterPolicyScope === 'MessageBody')
    return 'filters on the body, not on attributes'
  return redriveDifference(actual.RedrivePolicy, plan.deadLetterQueue)
}

function redriveDifference(policy: string | undefined, queue: string | undefined): string | undefined {
  if (queue === undefined || policy?.includes(`:${queue}"`) === true) return undefined
  return `has no redrive policy that leads to ${queue}`
}
