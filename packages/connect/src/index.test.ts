import { inspect } from 'node:util'
import { expect, it } from 'vitest'
import { transportFromUrl } from './index.js'

it.each([
  ['memory://one', /memory/],
  ['kafka://me:hunter2@127.0.0.1:1', /Kafka/],
  ['kafkas://me:hunter2@127.0.0.1:1', /Kafka/],
  ['amqp://me:hunter2@127.0.0.1:1', /RabbitMQ/],
  ['amqps://me:hunter2@127.0.0.1:1', /RabbitMQ/],
  ['nats://me:hunter2@127.0.0.1:1', /NATS|JetStream/],
  ['natss://me:hunter2@127.0.0.1:1', /NATS|JetStream/],
  ['sqs://us-east-1?endpoint=http://127.0.0.1:1', /SQS/],
])('%s gives its transport, with its timing and without its password', async (url, name) => {
  const transport = await transportFromUrl(`${url}${url.includes('?') ? '&' : '?'}sendTimeoutMs=1234`)
  expect(transport.name).toMatch(name)
  expect(transport.timing.sendTimeoutMs).toBe(1234)
  expect(inspect(transport, { depth: 9 })).not.toContain('hunter2')
})

it.each([
  [undefined, 'expected string'],
  ['localhost:9092', 'expected scheme://host'],
  ['redis://me:hunter2@127.0.0.1', 'Use one of memory://, kafka://'],
  ['amqp://me:hunter2', 'host:port'],
  ['amqp://me:hunter2@127.0.0.1:99999', '65535'],
  ['kafka://me:hunter2@127.0.0.1:1?leseMs=1', 'leseMs'],
  ['nats://me:hunter2@127.0.0.1:1?leaseMs=soon', 'leaseMs'],
])('%s is refused with the cause', async (url, cause) => {
  const error: unknown = await transportFromUrl(url as string).catch((thrown: unknown) => thrown)
  expect(error).toMatchObject({ code: 'INVALID_URL' })
  expect(String(error)).toContain(cause)
  expect(inspect(error)).not.toContain('hunter2')
})
