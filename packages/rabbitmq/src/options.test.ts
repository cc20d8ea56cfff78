import { parseBrokerUrl } from 'waybill/transport'
import { expect, test } from 'vitest'
import { connectOptionsOf } from './client/connect-options.js'
import { addressOf, parseSettings, settingsFromUrl } from './options.js'

const read = (url: string) => settingsFromUrl(parseBrokerUrl(url))

test('a URL gives hosts, credentials, TLS, the virtual host and options', () => {
  const settings = read('amqps://ann:p%40ss%2F%25@a,b:5000/eu%2Fpay?replicas=5&leaseMs=2000')
  expect(settings).toMatchObject({
    tls: { rejectUnauthorized: true },
    username: 'ann',
    password: 'p@ss/%',
    replicas: 5,
    leaseMs: 2000,
  })
  expect(addressOf(settings)).toBe('amqps://a,b:5000/eu%2Fpay')
})

test.each(['amqp://a', 'amqp://a/', 'amqp://a/%2F'])('%s means the default virtual host', (url) => {
  expect(read(url).vhost).toBe('/')
})

test.each([
  'amqp://',
  'amqp://a?heartbeat=901',
  'amqp://a?tls=1',
  'amqp://a?replicas=0',
  'amqp://ann@a',
  'amqp://a?caFile=ca.pem',
  'amqps://a?saslMechanism=external',
  'amqps://ann:pw@a?saslMechanism=external&certFile=c&keyFile=k',
])('%s is refused', (url) => {
  expect(() => read(url)).toThrow(expect.objectContaining({ code: 'INVALID_URL' }))
})

test("RabbitMQ's own query parameters have their effect", () => {
  const tls = 'cacertfile=/ca.pem&certfile=007&keyfile=/me.key&verify=verify_peer&server_name_indication=rabbit'
  const mechanisms = 'auth_mechanism=amqplain&auth_mechanism=EXTERNAL&auth_mechanism=plain'
  const settings = read(
    `amqps://a/?heartbeat=60&connection_timeout=700&channel_max=9&frame_max=8192&${tls}&${mechanisms}`,
  )
  expect(connectOptionsOf(settings, 'a')).toMatchObject({ heartbeat: 60, channelMax: 9, frameMax: 8192, port: 5671 })
  expect(settings).toMatchObject({
    connectTimeoutMs: 700,
    saslMechanism: 'external',
    tls: { caFile: '/ca.pem', certFile: '007', keyFile: '/me.key', servername: 'rabbit', rejectUnauthorized: true },
  })
})

test("Waybill's name of a setting overrides RabbitMQ's, and an option overrides the URL", () => {
  const url =
    'amqps://ann:old@a/pay?leaseMs=4000&heartbeat=0&connectTimeoutMs=1&connection_timeout=2&channel_max=9&caFile=ca'
  expect(read(url)).toMatchObject({ leaseMs: 4000, connectTimeoutMs: 1 })
  const beside = { password: 'new', vhost: undefined, tls: { servername: 'b' }, clientOptions: { keepAlive: true } }
  expect(parseSettings({ hosts: url, ...beside })).toMatchObject({
    hosts: ['a'],
    username: 'ann',
    password: 'new',
    vhost: 'pay',
    tls: { caFile: 'ca', servername: 'b' },
    clientOptions: { channelMax: 9, keepAlive: true },
  })
})

test('wrong options are named', () => {
  expect(() => parseSettings({ hosts: [], maxMessageBytes: 1 })).toThrow(/hosts.*maxMessageBytes/)
})

test.each([
  [{ heartbeat: 5 }, /clientOptions.heartbeat: .*use leaseMs/],
  [{ recovery: true }, /clientOptions.recovery: is set by Waybill/],
  [{ rejectUnauthorized: false }, /clientOptions.rejectUnauthorized: .*use tls/],
  [{ minVersion: 'TLSv1.3' }, /clientOptions.minVersion: needs tls/],
])('the client option %o is refused by name', (clientOptions, text) => {
  expect(() => parseSettings({ hosts: ['a'], clientOptions })).toThrow(text)
})
