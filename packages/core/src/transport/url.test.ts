import { inspect } from 'node:util'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseBrokerUrl } from './url.js'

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

it('shows no part of a password that was not encoded, in another field or in an error', () => {
  const password = fc.string({ unit: fc.constantFrom('hunter2', '@', '/', '?', ':', '#', '%', ',', ' ', '\n') })
  fc.assert(
    fc.property(password, fc.constantFrom('host', 'host:0', 'bad host', 'a,,b'), (secret, host) => {
      let shown: unknown
      try {
        shown = { ...parseBrokerUrl(`amqp://me:${secret}hunter2@${host}`), password: undefined }
      } catch (error) {
        shown = error
      }
      expect(shown).toMatchObject(host === 'host' ? { hosts: ['host'] } : { code: 'INVALID_URL' })
      expect(inspect(shown)).not.toContain('hunter2')
    }),
    { seed: 1 },
  )
})
