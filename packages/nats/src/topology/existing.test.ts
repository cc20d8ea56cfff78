import { event, command } from '@waybill/core'
import { channelOf, subscriptionOf } from '@waybill/core/internal'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { checkExisting, natsSubject } from './existing.js'
import { existingConsumer } from './names.js'
import { planChannel } from './plan.js'

const schema = z.string()

it.each(['orders', 'orders.eu-1.créé', 'orders.*.paid', 'orders.>'])('takes the subject %s', (subject) => {
  expect(natsSubject(subject).name).toBe(subject)
})

it.each([
  '',
  'a b',
  'a\r\nPUB b',
  'a..b',
  'a.',
  'a.>.b',
  'a*',
  '>',
  '*.a',
  '$JS.API.INFO',
  '_INBOX.a',
  'a'.repeat(1025),
])('refuses a subject that is malformed or the server’s own (%#)', (subject) => {
  expect(() => natsSubject(subject)).toThrow(expect.objectContaining({ code: 'INVALID_OPTIONS' }))
})

it('gives a consumer only to the group that is named with it', () => {
  const paid = event('paid', { schema, existing: natsSubject('paid', { consumers: { mail: 'mailer' } }) })
  const readers = ['mail', 'audit', 'constructor'].map((group) =>
    existingConsumer(subscriptionOf(paid, undefined, group)),
  )
  expect(readers).toEqual(['mailer', undefined, undefined])
})

it.each([
  [event('a', { schema, existing: natsSubject('a'), orderBy: String }), 'orderBy'],
  [event('a', { schema, existing: natsSubject('a', { consumer: 'x' }) }), '`consumers` for an event'],
  [command('a', { schema, existing: natsSubject('a', { consumers: { g: 'x' } }) }), '`consumer` for a command'],
  [command('a', { schema, existing: natsSubject('a', { consumer: 'x.y' }) }), 'the name x.y'],
  [event('a', { schema, existing: natsSubject('a', { consumers: { g: 'x', h: 'x' } }) }), 'two groups'],
])('refuses what an existing subject cannot give (%#)', (contract, reason) => {
  expect(() => checkExisting(channelOf(contract, undefined))).toThrow(reason)
})

it('refuses maxBytes for commands on a server that would drop the oldest', () => {
  const channel = channelOf(command('a', { schema, maxBytes: 1 << 20 }), undefined)
  const plan = (serverVersion: string) =>
    planChannel(channel, { serverVersion, duplicateWindowMs: 120_000, leaseMs: 1000 })
  for (const version of ['2.9.25', '2.10.4']) expect(() => plan(version)).toThrow('may drop old')
  for (const version of ['2.10.29', '2.14.8'])
    expect(plan(version)[0]).toMatchObject({ settings: { max_bytes: 1 << 20 } })
})
