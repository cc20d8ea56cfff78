import { expect, test } from 'vitest'
import { queueAttributes, subscriptionAttributes } from './attributes.js'
import { queueDifference, subscriptionDifference } from './drift.js'
import type { QueuePlan, SubscriptionPlan } from './plan.js'

const topic = 'arn:aws:sns:us-east-1:000000000000:paid'

test.each([
  [undefined, undefined],
  ['{}', undefined],
  ['{"kind":["a"]}', 'has a filter policy'],
])('a subscription with the filter policy %s differs by: %s', (FilterPolicy, difference) => {
  const plan: SubscriptionPlan = {
    kind: 'subscription',
    name: 'q',
    role: 'support',
    topic: 'paid',
    rawMessageDelivery: true,
    deadLetterQueue: 'q_dead',
  }
  const actual = { ...subscriptionAttributes(plan, topic), ...(FilterPolicy && { FilterPolicy }) }
  expect(subscriptionDifference(plan, actual)).toBe(difference)
})

test("AWS's own KMS key is a conflict only on a queue that SNS sends to", () => {
  const plan: QueuePlan = {
    kind: 'queue',
    name: 'q',
    role: 'source',
    fifo: false,
    retentionSeconds: 60,
    deadLetterQueue: undefined,
    topic: 'paid',
  }
  const under = (KmsMasterKeyId: string) => ({ ...queueAttributes(plan, { topic }), KmsMasterKeyId })
  expect(queueDifference(plan, under('alias/aws/sqs'))).toContain('SNS may not use')
  expect(queueDifference(plan, under('alias/ours'))).toBeUndefined()
  expect(queueDifference({ ...plan, topic: undefined }, under('alias/aws/sqs'))).toBeUndefined()
})

test.each([
  ['source', 1000, undefined],
  ['source', '5', 'has a maxReceiveCount of 5, not 1000'],
  ['support', 1000, 'has a redrive policy, which would move away the messages that are kept in it'],
  ['dead-letters', 1000, 'has a redrive policy, which would move away the messages that are kept in it'],
] as const)('a %s queue that SQS empties after %s receives differs by: %s', (role, maxReceiveCount, difference) => {
  const redrive = role === 'source' ? { deadLetterQueue: 'q_dead', maxReceiveCount: 1000 } : {}
  const plan: QueuePlan = { kind: 'queue', name: 'q', role, fifo: false, retentionSeconds: 60, ...redrive }
  const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: 'arn:aws:sqs:us-east-1:0:q_dead', maxReceiveCount })
  expect(queueDifference(plan, { ...queueAttributes(plan, {}), RedrivePolicy })).toBe(difference)
})

test("the contract's filter policy is a conflict if it is applied to the body", () => {
  const delivery = { rawMessageDelivery: false, filterPolicy: '{"kind":["a"]}' }
  const plan: SubscriptionPlan = { kind: 'subscription', name: 'q', role: 'support', topic: 'paid', ...delivery }
  const under = (FilterPolicyScope: string) => ({ ...subscriptionAttributes(plan, topic), FilterPolicyScope })
  expect(subscriptionDifference(plan, under('MessageAttributes'))).toBeUndefined()
  expect(subscriptionDifference(plan, under('MessageBody'))).toBe('filters on the body, not on attributes')
})
