import { expect, test } from 'vitest'
import { kafkaTopic, type KafkaTopicOptions } from './existing.js'

test.each<[unknown, unknown]>([
  ['', {}],
  ['..', {}],
  ['a b', {}],
  ['x'.repeat(250), {}],
  [undefined, {}],
  ['orders', { consumerGroup: '' }],
  ['orders', { consumerGroup: true }],
  ['orders', { consumerGroup: { a: 'legacy', b: 'legacy' } }],
  ['orders', { groupId: 'legacy' }],
])('kafkaTopic(%j, %j) is refused', (name, options) => {
  expect(() => kafkaTopic(name as string, options as KafkaTopicOptions)).toThrow(
    expect.objectContaining({ code: 'INVALID_OPTIONS' }),
  )
})
