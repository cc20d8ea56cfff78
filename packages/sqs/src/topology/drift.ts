import { isDeepStrictEqual } from 'node:util'
import { retentionFix } from 'waybill/transport'
import type { QueueAttributes } from '../client/types.js'
import { settingsOf } from './attributes.js'
import type { QueuePlan, SubscriptionPlan } from './plan.js'
import { locksOut } from './queue-policy.js'

/** AWS's defaults, which a new queue may show until its own attributes have propagated. */
const DEFAULTS: Record<string, string> = { MessageRetentionPeriod: String(4 * 86_400) }

/** How a queue falls short of its plan, if it does. */
export function queueDifference(plan: QueuePlan, actual: QueueAttributes): string | undefined {
  const retention = Number(actual.MessageRetentionPeriod)
  if (retention < plan.retentionSeconds) {
    const fix = plan.existing === true ? `: raise that, or ${retentionFix(retention * 1000)}` : ''
    return `keeps messages for ${retention} s, not ${plan.retentionSeconds} s${fix}`
  }
  // An existing queue's size limit is no conflict: it never gets a copy, and a send that is too large is refused.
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

export function subscriptionDifference(plan: SubscriptionPlan, actual: Record<string, string>): string | undefined {
  if (plan.existing === true) return undefined
  const raw = actual.RawMessageDelivery === 'true'
  if (raw !== plan.rawMessageDelivery) return `has raw message delivery turned ${raw ? 'on' : 'off'}`
  // SNS drops what a filter does not match, with no dead letter. A filter that was removed shows as an empty policy.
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
