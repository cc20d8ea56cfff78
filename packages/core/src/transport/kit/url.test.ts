import { inspect } from 'node:util'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseBrokerUrl, type BrokerUrl } from './url.js'

it('splits a URL', () => {
  expect(parseBrokerUrl(' KAFKA://me@a:1,[::1]:2/v%2Fh?leaseMs=5000&x=y\n')).toEqual({
    scheme: 'kafka',
    username: 'me',
    password: undefined,
    hosts: ['a:1', '[::1]:2'],
    path: 'v/h',
    query: { leaseMs: 5000, x: 'y' },
  })
})

it('reads back any percent-encoded credentials', () => {
  const text = fc.string({ unit: 'binary' })
  fc.assert(
    fc.property(text, text, (username, password) => {
      const url = `amqp://${encodeURIComponent(username)}:${encodeURIComponent(password)}@host:1`
      expect(parseBrokerUrl(url)).toMatchObject({ username, password, hosts: ['host:1'] })
    }),
    { seed: 1 },
  )
})

it.each([
  'amqps://app:secret@rabbit?caFile=/home/me@corp/ca.pem',
  'amqps://app:secret@rabbit/team@corp',
  'amqps://app:secret@rabbit#me@corp',
  'amqps://rabbit?caFile=/opt/openssl@3/ca.pem',
  'amqps://rabbit:5671/team@corp',
  'amqps://[::1]/team@corp',
  'amqps://app:1234/secret@rabbit',
  'nats://secret/token@nats',
  'sqs://eu-west-1?endpoint=http://app:secret@corp',
  'memory://?name=me@corp',
])('refuses %s, and says what to percent-encode', (url) => {
  const error = attempt(url)
  expect(error).toMatchObject({ code: 'INVALID_URL', message: expect.stringContaining('%40') as string })
  expect(inspect(error)).not.toContain('secret')
})

it.each(['p@ss', 'wJalr/K7MD+NG/bPx', '/a', 'a?b', 'a#b', 'a/b@c'])('reads the raw password %s', (password) => {
  expect(parseBrokerUrl(`amqp://me:${password}@host/v?x=1`)).toMatchObject({ password, hosts: ['host'], path: 'v' })
})

it.each([
  'nats://u:p@a,u:p@b:2,u:p@[::1]',
  'nats://u:p@a,b:2,u:p@[::1]',
  'nats://u:p@a,nats://u:p@b:2,nats://u:p@[::1]',
])('keeps every host of %s', (url) => {
  expect(parseBrokerUrl(url)).toMatchObject({ username: 'u', password: 'p', hosts: ['a', 'b:2', '[::1]'] })
})

it('keeps every host of a list that repeats only the scheme', () => {
  expect(parseBrokerUrl('nats://a:1,nats://b:2?x=1')).toMatchObject({ hosts: ['a:1', 'b:2'], query: { x: 1 } })
})

it.each([
  'amqp://u:secret@a,v:secret2@b',
  'nats://secret@a:1,secret2@b',
  'kafka://a:1,u:secret@b:2',
  'nats://a,u:secret@b',
  'nats://a,secret@b',
])('refuses %s, whose hosts differ in their credentials', (url) => {
  const error = attempt(url)
  expect(error).toMatchObject({ code: 'INVALID_URL', message: expect.stringContaining('share') as string })
  expect(inspect(error)).not.toContain('secret')
})

function attempt(url: string): BrokerUrl | Error {
  try {
    return parseBrokerUrl(url)
  } catch (error) {
    return error as Error
  }
}

interface Parts {
  password: string | undefined
  hosts: readonly string[]
  path: string | undefined
  file: string | undefined
}

const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 })
const absent = { nil: undefined, freq: 3 }
const parts = fc.record({
  password: fc.option(text('hunter2', '1', '@', '/', '?', ':', '#', '%z', ',', '=', '&', ' ', '\n'), absent),
  hosts: fc.constantFrom(['host'], ['host:1'], ['a', 'b:2'], ['a:1', 'b'], ['[::1]'], ['[::1]:2']),
  path: fc.option(text('corp', '@', '/', ':', '1'), absent),
  file: fc.option(text('corp', '@', '/', '?', ':', '1'), absent),
})

function write({ password, hosts, path, file }: Parts, encode = (raw: string) => raw): string {
  const part = (before: string, value: string | undefined, after = '') =>
    value === undefined ? '' : before + encode(value) + after
  return `amqp://${part('me:', password, '@')}${hosts.join()}${part('/', path)}${part('?caFile=', file)}`
}

it('reads back every URL whose parts are percent-encoded', () => {
  const property = fc.property(parts, (meant) => {
    const { password, hosts, path = '' } = meant
    expect(parseBrokerUrl(write(meant, encodeURIComponent))).toMatchObject({ password, hosts, path })
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

it('reads a URL that was not encoded as it was meant or refuses it, and shows no part of its password', () => {
  const property = fc.property(parts, (meant) => {
    const read = attempt(write(meant))
    if (read instanceof Error) expect(read).toMatchObject({ code: 'INVALID_URL' })
    else expect(read).toMatchObject({ password: meant.password, hosts: meant.hosts, path: meant.path ?? '' })
    expect(inspect(read instanceof Error ? read : { ...read, password: undefined })).not.toContain('hunter2')
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

it('shows no part of a password when it refuses the host', () => {
  const property = fc.property(parts, fc.constantFrom('host:0', 'bad host', 'a,,b'), (meant, host) => {
    const read = attempt(write({ ...meant, password: `${meant.password ?? ''}hunter2`, hosts: [host] }))
    expect(read).toMatchObject({ code: 'INVALID_URL' })
    expect(inspect(read)).not.toContain('hunter2')
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
