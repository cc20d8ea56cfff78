import { parseBrokerUrl } from '@waybill/core/internal'
import { expect, it } from 'vitest'
import { settingsFromUrl } from './options.js'
import { nats } from './transport.js'

const read = (url: string) => settingsFromUrl(parseBrokerUrl(url))

it('reads hosts, TLS, credentials and options from a URL', () => {
  expect(read('natss://ann:p%40ss@a:4222,b?replicas=5&leaseMs=2000')).toMatchObject({
    hosts: ['a:4222', 'b'],
    tls: { rejectUnauthorized: true },
    username: 'ann',
    password: 'p@ss',
    replicas: 5,
    leaseMs: 2000,
  })
  expect(read('nats://12345@a')).toMatchObject({ token: '12345' })
  expect(read('nats://12345@a').tls).toBeUndefined()
})

it.each([
  'nats://',
  'nats://a/stream',
  'nats://a?replica=3',
  'nats://a?replicas=7',
  'natss://a?tls=0',
  'nats://:x@a',
  'nats://a?caFile=ca.pem',
  'nats://a?domain=hub&apiPrefix=x.API',
  'nats://a?domain=a.b',
  'nats://a?apiPrefix=x.>',
  'nats://a?streamMaxBytes=1048576',
  'nats://a?duplicateWindowMs=10000',
])('refuses %s', (url) => {
  expect(() => read(url)).toThrow(expect.objectContaining({ code: 'INVALID_URL' }))
})

it('refuses credentials that do not go together', () => {
  expect(() => nats({ hosts: ['a'], username: 'ann' })).toThrow('go together')
  expect(() => nats({ hosts: ['a'], username: 'ann', password: 'x', token: 'y' })).toThrow('not both')
})

it('shows no password', () => {
  expect(JSON.stringify(nats({ hosts: ['a'], username: 'ann', password: 'hunter2' }))).not.toContain('hunter2')
})

it.each([
  [{ reconnect: true }, 'clientOptions.reconnect: is set by Waybill'],
  [{ debug: true }, 'would print the credentials'],
  [{ pingIntervall: 5 }, 'pingIntervall'],
  [{ inboxPrefix: 'a b' }, 'without wildcards'],
  [{ tls: { caFile: 'ca.pem' } }, 'use the option tls'],
  [{ tls: { handshakeFirst: true } }, 'needs the option tls'],
])('refuses the client options %j', (clientOptions: object, reason) => {
  expect(() => nats({ hosts: ['a'], clientOptions })).toThrow(reason)
})
