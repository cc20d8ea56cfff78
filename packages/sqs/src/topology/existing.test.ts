import { command, event, type ExistingResource } from '@waybill/core'
import { subscriptionOf } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { addressOf } from './addresses.js'
import { snsTopic, sqsQueue } from './existing.js'
import { MAX_QUEUE_MESSAGE_BYTES } from '../limits.js'
import { planChannel, planSubscription } from './plan.js'

function plan(define: typeof command | typeof event, existing: ExistingResource, orderBy?: () => string) {
  const subscription = subscriptionOf(define('c', { schema: z.null(), existing, orderBy }), undefined, 'g')
  return [
    ...planChannel(subscription.channel, MAX_QUEUE_MESSAGE_BYTES),
    ...planSubscription(subscription, MAX_QUEUE_MESSAGE_BYTES),
  ]
}

test.each([
  () => sqsQueue(''),
  () => sqsQueue('arn:aws:sns:us-east-1:000000000000:orders'),
  () => sqsQueue('https://key:secret@sqs.us-east-1.amazonaws.com/000000000000/orders'),
  () => sqsQueue('https://sqs.us-east-1.amazonaws.com/'),
  () => snsTopic('https://sqs.us-east-1.amazonaws.com/000000000000/orders'),
  () => snsTopic('arn:aws:sns:us-east-1:000000000000:orders:0b6941c3-f04d-4d3e-a66d-b1df00e1e381'),
  () => sqsQueue('q'.repeat(81)),
  () => snsTopic('orders.v1'),
  () => snsTopic('orders', { attributes: { 'AWS.type': 'a' } }),
  () => sqsQueue('orders', { attributes: { waybill: 'a' } }),
  () => sqsQueue('orders', { attributes: Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`a${n}`, 'a'])) }),
  () => snsTopic('orders', { queues: { g: 'a queue' } }),
])('a name that AWS would not take is refused: %s', (name) => {
  expect(name).toThrow(expect.objectContaining({ code: 'INVALID_OPTIONS' }))
})

test.each([
  ['needs sqsQueue', () => plan(command, snsTopic('t'))],
  ['needs snsTopic', () => plan(event, sqsQueue('q'))],
  ['keeps no order', () => plan(command, sqsQueue('q'), () => 'k')],
  ['keeps no order', () => plan(event, snsTopic('t.fifo', { queues: { g: 'q' } }), () => 'k')],
  ['order would be lost', () => plan(command, sqsQueue('q.fifo'))],
])('a resource that does not suit its contract is refused: %s', (problem, planning) => {
  expect(planning).toThrow(problem)
  expect(planning).toThrow(expect.objectContaining({ code: 'UNSUPPORTED' }))
})

test.each([
  ['arn:aws:sqs:eu-west-1:123456789012:orders.fifo', 'eu-west-1'],
  ['arn:aws-cn:sqs:cn-north-1:123456789012:orders.fifo', 'cn-north-1'],
  [' https://sqs.eu-west-1.amazonaws.com/123456789012/orders.fifo\n', 'eu-west-1'],
  ['https://sqs.cn-north-1.amazonaws.com.cn/123456789012/orders.fifo', 'cn-north-1'],
  ['https://sqs-fips.us-gov-west-1.amazonaws.com/123456789012/orders.fifo', 'us-gov-west-1'],
  ['https://vpce-0a1b-c2d3.sqs.eu-west-1.vpce.amazonaws.com/123456789012/orders.fifo', 'eu-west-1'],
  ['https://eu-west-1.queue.amazonaws.com/123456789012/orders.fifo', 'eu-west-1'],
  ['https://queue.amazonaws.com/123456789012/orders.fifo', 'us-east-1'],
  ['http://sqs.eu-west-1.localhost.localstack.cloud:4566/123456789012/orders.fifo', 'eu-west-1'],
  ['http://localhost:4566/queue/eu-west-1/123456789012/orders.fifo', 'eu-west-1'],
  ['http://[::1]:9324/123456789012/orders.fifo', undefined],
])('%j names a queue with its account and region', (given, region) => {
  expect(addressOf(sqsQueue(given).name)).toEqual({
    service: 'sqs',
    name: 'orders.fifo',
    account: '123456789012',
    region,
  })
})

test('a queue counts only for the group that it is named for', () => {
  const foreignKinds = (queues: Record<string, string>) =>
    plan(event, snsTopic('t', { queues })).flatMap(({ kind, existing }) => (existing === true ? kind : []))
  expect(foreignKinds({ g: 'q' })).toEqual(['topic', 'queue', 'subscription'])
  expect(foreignKinds({ other: 'q' })).toEqual(['topic'])
})
