import { parseBrokerUrl } from 'waybill/transport'
import { expect, test } from 'vitest'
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
  'amqp://a?heartbeat=5',
  'amqp://a?tls=1',
  'amqp://a?replicas=0',
  'amqp://ann@a',
  'amqp://a?caFile=ca.pem',
  'amqps://a?saslMechanism=external',
  'amqps://ann:pw@a?saslMechanism=external&certFile=c&keyFile=k',
])('%s is refused', (url) => {
  expect(() => read(url)).toThrow(expect.objectContaining({ code: 'INVALID_URL' }))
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
