import type { QueueAttributes } from '../client/types.js'
import { MAX_QUEUE_MESSAGE_BYTES } from '../limits.js'
import { namesAccount } from './addresses.js'
import { siblingArn } from './names.js'
import type { Plan, QueuePlan, SubscriptionPlan, TopicPlan } from './plan.js'
import { withGrant } from './queue-policy.js'

type Attributes = Record<string, string>

/** Without the last two, a FIFO queue takes only 300 requests a second. */
const FIFO_QUEUE: QueueAttributes = {
  FifoQueue: 'true',
  DeduplicationScope: 'messageGroup',
  FifoThroughputLimit: 'perMessageGroupId',
}

/** The lowest size limit that an endpoint gives a queue by default. Some such endpoints refuse a higher one. */
const LOWEST_DEFAULT_BYTES = 256 * 1024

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
  // The highest limit, so that the queue also suits a process with a higher `maxMessageBytes`.
  if ((plan.maxMessageBytes ?? 0) > LOWEST_DEFAULT_BYTES)
    attributes.MaximumMessageSize = String(MAX_QUEUE_MESSAGE_BYTES)
  if (plan.kmsKeyId !== undefined) attributes.KmsMasterKeyId = plan.kmsKeyId
  if (arns.deadLetterQueue !== undefined) {
    const policy = { deadLetterTargetArn: arns.deadLetterQueue, maxReceiveCount: plan.maxReceiveCount }
    attributes.RedrivePolicy = JSON.stringify(policy)
  }
  if (arns.topic !== undefined) attributes.Policy = withGrant(undefined, plan, arns.topic)
  return attributes
}

export function subscriptionAttributes(plan: SubscriptionPlan, queueArn: string): Attributes {
  const attributes: Attributes = { RawMessageDelivery: String(plan.rawMessageDelivery) }
  if (plan.filterPolicy !== undefined) attributes.FilterPolicy = plan.filterPolicy
  if (plan.deadLetterQueue !== undefined) {
    const deadLetterTargetArn = siblingArn(queueArn, 'sqs', plan.deadLetterQueue)
    attributes.RedrivePolicy = JSON.stringify({ deadLetterTargetArn })
  }
  return attributes
}

/** A placeholder for the start of an ARN, since a plan is made without asking AWS for the account. */
const SOME_ARN = 'arn:PARTITION:sns:REGION:ACCOUNT'

function plannedTopicArn(topic: string): string {
  return namesAccount(topic) ? topic : siblingArn(SOME_ARN, 'sns', topic)
}

/** Adds the attributes that the resource is created with, for `waybill topology plan`. */
export function withSettings(plan: Plan): Plan {
  return plan.existing === true ? plan : { ...plan, settings: settingsOf(plan) }
}

export function settingsOf(plan: Plan): Attributes {
  if (plan.kind === 'topic') return topicAttributes(plan) ?? {}
  if (plan.kind === 'subscription') {
    const [TopicArn, Endpoint] = [plannedTopicArn(plan.topic), siblingArn(SOME_ARN, 'sqs', plan.name)]
    return { TopicArn, Protocol: 'sqs', Endpoint, ...subscriptionAttributes(plan, Endpoint) }
  }
  const deadLetterQueue = plan.deadLetterQueue && siblingArn(SOME_ARN, 'sqs', plan.deadLetterQueue)
  const topic = plan.topic && plannedTopicArn(plan.topic)
  // Other tools have low defaults for the size limit, so a plan always names the lowest that is no conflict.
  return { ...queueAttributes(plan, { deadLetterQueue, topic }), MaximumMessageSize: String(plan.maxMessageBytes) }
}
