import { expect, it } from 'vitest'
import { busAttributes } from './attributes.js'

it.each([
  ['kafka://broker.internal:9092', 'broker.internal', 9092],
  ['amqps://[::1]:5671/vhost', '::1', 5671],
  ['nats://a:4222,b:4222', undefined, undefined],
  ['sqs://us-east-1?endpoint=http://127.0.0.1:4566', undefined, undefined],
  ['memory://', undefined, undefined],
])('names a server only where there is just one: %s', (address, host, port) => {
  const attributes = busAttributes({ service: 'bank', namespace: undefined }, { name: 'Tiny', address })
  expect(attributes).toEqual({
    'messaging.system': 'tiny',
    'waybill.broker': address,
    'waybill.service': 'bank',
    'server.address': host,
    'server.port': port,
  })
})
