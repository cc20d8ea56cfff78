/** Addresses as providers and tools hand them out. Nothing here connects. */
import { inspect } from 'node:util'
import { describe, expect, it } from 'vitest'
import { kafka } from '@waybill/kafka/transport'
import { nats } from '@waybill/nats/transport'
import { rabbitmq } from '@waybill/rabbitmq/transport'
import { transportFromUrl } from './index.js'

const FACTORIES = { Kafka: kafka, RabbitMQ: rabbitmq, NATS: nats }

it.each([
  ['kafka+ssl://a:9096,kafka+ssl://b:9096', 'kafkas://a:9096,b:9096'],
  ['KAFKA+SSL://a:9096, kafka+ssl://b:9096\r\n', 'kafkas://a:9096,b:9096'],
  ['PLAINTEXT://a:9092,PLAINTEXT://[::1]:9092', 'kafka://a:9092,[::1]:9092'],
  ['SSL://a:9093', 'kafkas://a:9093'],
  ['SASL_SSL://me:hunter2@a:9092?saslMechanism=SCRAM-SHA-512', 'kafkas://a:9092'],
  ['SASL_PLAINTEXT://me:hunter2@a:9092, b:9092', 'kafka://a:9092,b:9092'],
  ['amqp://localhost/?heartbeat=60', 'amqp://localhost'],
  ['\uFEFFAMQPS://me:hunter2@a/me\n', 'amqps://a/me'],
  ['pyamqp://me:hunter2@a:5672//', 'amqp://a:5672'],
  ['amqp://me:hunter2@a//;amqp://me:hunter2@b//', 'amqp://a,b'],
  ['amqps://me:hunter2@a/eu%2fpay,amqps://me:hunter2@b/eu%2Fpay', 'amqps://a,b/eu%2Fpay'],
  ['amqp://a//pay', 'amqp://a/%2Fpay'],
  ['rabbitmq://a/pay', 'amqp://a/pay'],
  ['rabbitmqs://a', 'amqps://a'],
  ['nats://a,nats://b', 'nats://a,b'],
  ['nats://hunter2@a:4222, nats://hunter2@b:4222/', 'nats://a:4222,b:4222'],
  ['nats://me:hunter2@a\nnats://b\n', 'nats://a,b'],
  ['tls://a', 'natss://a'],
  ['tls://me:hunter2@x@[::1]:4222,tls://me:hunter2@x@b', 'natss://[::1]:4222,b'],
])("%j means %s, as a URL and as its factory's hosts", async (url, address) => {
  const transport = await transportFromUrl(url)
  expect(transport.address).toBe(address)
  expect(FACTORIES[transport.name as keyof typeof FACTORIES]({ hosts: url }).address).toBe(address)
  expect(inspect(transport, { depth: 9 })).not.toContain('hunter2')
})

it.each([
  ['tls://me:hunter2@a,nats://me:hunter2@b', 'share their scheme'],
  ['PLAINTEXT://a:9092,SSL://a:9093', 'share their scheme'],
  ['nats://me:hunter2@a,nats://me:hunter2x@b', 'share their credentials'],
  ['nats://a,nats://hunter2@b', 'share their credentials'],
  ['amqp://me:hunter2@a/one,amqp://me:hunter2@b/two', 'share their path'],
  ['amqp://a?heartbeat=5,amqp://b', 'share their path and query'],
  ['nats://a,nats://', 'needs a host'],
  ['nats://::1', 'in brackets'],
  ['SASL_SSL://a:9092', 'needs a username and a password'],
  ['INTERNAL://a:9092', 'No transport takes internal://'],
  ['wss://me:hunter2@a', 'No transport takes wss://'],
  ['amqp://me:hunter2@a?heartbeat=0', 'cannot be turned off'],
  ['amqps://me:hunter2@a?verify=verify_none', 'cannot turn off the check'],
  ['amqps://a?server_name_indication=disable', 'cannot turn off the check'],
  ['amqp://a?verify=verify_peer', 'needs TLS'],
  ['amqp://a?cacertfile=ca.pem', 'needs TLS'],
  ['amqp://a?auth_mechanism=amqplain', 'plain or external'],
  ['amqp://a?channel_max=many', 'channelMax'],
  ['amqps://a?password=hunter2', 'no parameter "password"'],
  ['amqp://a?connection_attempts=3', 'no parameter "connection_attempts"'],
  ['https://sqs.eu-west-1.amazonaws.com/123456789012/orders', 'sqsQueue()'],
  ['arn:aws:sns:eu-west-1:123456789012:orders', 'snsTopic()'],
  ['sqs://eu-west-1?endpoint=http://127.0.0.1:4566/000000000000/orders', 'sqsQueue()'],
])('%s is refused with the cause', async (url, cause) => {
  const error: unknown = await transportFromUrl(url).catch((thrown: unknown) => thrown)
  expect(error).toMatchObject({ code: 'INVALID_URL', message: expect.stringContaining(cause) as string })
  expect(inspect(error)).not.toContain('hunter2')
})

it('takes a region in any case', async () => {
  expect((await transportFromUrl('SQS://EU-WEST-1\n')).address).toBe('sqs://eu-west-1')
})

describe("a factory's hosts", () => {
  const sasl = { mechanism: 'oauthbearer', oauthBearerProvider: () => Promise.resolve({ value: 't' }) } as const

  it.each([
    [{ hosts: 'a:9092, b:9092\n' }, 'kafka://a:9092,b:9092'],
    [{ hosts: ['a:9092,b:9092', ' c'], tls: true }, 'kafkas://a:9092,b:9092,c'],
    [{ hosts: ['kafka+ssl://a:9096', 'kafka+ssl://b:9096'], tls: undefined }, 'kafkas://a:9096,b:9096'],
    [{ hosts: 'SASL_SSL://a:9092', username: 'key', password: 'secret' }, 'kafkas://a:9092'],
    [{ hosts: 'SASL_SSL://a:9098', clientOptions: { sasl } }, 'kafkas://a:9098'],
    [{ hosts: 'kafka://a', tls: true }, 'kafkas://a'],
  ])('%j mean %s', (options, address) => {
    expect(kafka(options).address).toBe(address)
  })

  it.each([
    [{ hosts: 'SSL://me:hunter2@a', tls: false }, 'asks for TLS'],
    [{ hosts: 'amqps://me:hunter2@a' }, 'must be one of kafka://'],
    [{ hosts: ['a', 'SSL://me:hunter2@b'] }, 'expected scheme://host'],
    [{ hosts: 'me:hunter2@a' }, 'host or host:port'],
    [{ hosts: '' }, 'host or host:port'],
  ])('%j are refused', (options, cause) => {
    expect(() => kafka(options)).toThrow(cause)
    expect(() => kafka(options)).not.toThrow('hunter2')
  })
})
