import { parseBrokerUrl } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { clientConfigOf } from './context.js'
import { settingsFromUrl } from './options.js'
import { kafka } from './transport.js'

const fromUrl = (url: string) => settingsFromUrl(parseBrokerUrl(url))

test('a URL gives brokers, TLS, credentials and options', () => {
  const settings = fromUrl(
    'kafkas://me:p%40ss@a:1,b,[::1]:2?saslMechanism=scram-sha-512&replicas=2&leaseMs=6000&caFile=/ca.pem',
  )
  expect(settings).toMatchObject({
    tls: { caFile: '/ca.pem', rejectUnauthorized: true },
    username: 'me',
    password: 'p@ss',
    saslMechanism: 'scram-sha-512',
    replicas: 2,
    leaseMs: 6000,
  })
  expect(clientConfigOf(settings, 'test').seeds).toEqual([
    { host: 'a', port: 1 },
    { host: 'b', port: 9092 },
    { host: '::1', port: 2 },
  ])
})

test.each([
  ['kafka://', 'at least one host'],
  ['kafka://a/topic', 'no path'],
  ['kafka://a?partitions=3', 'partitions'],
  ['kafka://a?tls=1', 'tls'],
  ['kafka://a?maxMessageBytes=1000', 'maxMessageBytes'],
  ['kafka://a?caFile=/ca.pem', 'caFile needs TLS'],
  ['kafka://a?saslMechanism=plain', 'saslMechanism needs a username'],
  ['kafka://me@a', 'both a username and a password'],
])('%s is refused', (url, reason) => {
  expect(() => fromUrl(url)).toThrow(reason)
  expect(() => fromUrl(url)).toThrow(expect.objectContaining({ code: 'INVALID_URL' }))
})

test.each([
  [{ ssl: true }, /ssl.*use the option tls/s],
  [{ retry: { retries: 1 } }, /retry.*set by Waybill/s],
  [{ idempotent: true }, /idempotent/],
  [{ sasl: { password: 'hunter2' } }, /mechanism/],
  [{ sasl: { mechanism: 'oauthbearer' } }, /not both/],
])('the client options %j are refused', (clientOptions, reason) => {
  const create = () =>
    kafka({ hosts: ['a'], username: 'me', password: 'hunter2', clientOptions: clientOptions as object })
  expect(create).toThrow(reason)
  expect(create).not.toThrow('hunter2')
})

test('a transport does not show its password', () => {
  expect(JSON.stringify(kafka({ hosts: ['a'], username: 'me', password: 'hunter2' }))).not.toContain('hunter2')
})
