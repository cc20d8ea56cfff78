import type { Channel } from '@waybill/core/internal'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { DELAY_TIERS } from '../delays/tiers.js'
import { channelSubject, deadLetterNames, liveDurables, liveSubject, partitionCountIn, tierDurable } from './names.js'

const channel: Channel = {
  kind: 'event',
  contract: 'paid',
  name: 'paid_1',
  ordered: true,
  partitions: undefined,
  retentionMs: 60_000,
}
const subscription = {
  channel,
  group: 'mail',
  name: 'paid_mail_2',
  queues: ['source', 'retry', 'dead-letters'] as const,
}

it('keeps the names under which messages are stored', () => {
  expect(liveSubject({ ...channel, ordered: false }, 'a')).toBe('waybill.paid_1.unordered')
  expect(liveDurables(subscription, channel.name).at(-1)).toEqual({
    stream: 'paid_1',
    name: 'paid_mail_2_63',
    filter: 'waybill.paid_1.64.63',
  })
  expect(DELAY_TIERS.map((tier) => tierDurable(subscription, tier))).toEqual(
    ['due', 'short', 'medium', 'long'].map((name) => ({
      stream: 'paid_mail_2_wait',
      name,
      filter: `waybill.paid_mail_2.wait.${name}`,
    })),
  )
  expect(deadLetterNames(subscription)).toEqual({
    stream: 'paid_mail_2_dead',
    letters: 'waybill.paid_mail_2.dead',
    bodies: 'waybill.paid_mail_2.dead-body',
  })
})

it('sends each key to exactly one durable, and shows the partition count in the subjects', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.integer({ min: 1, max: 256 }), (key, partitions) => {
    const ordered = { ...channel, partitions }
    const readers = liveDurables({ ...subscription, channel: ordered }, channel.name)
    expect(readers.filter(({ filter }) => filter === liveSubject(ordered, key))).toHaveLength(1)
    expect(partitionCountIn(channelSubject(ordered, '*'))).toBe(partitions)
  })
  fc.assert(property, { seed: 4222, numRuns: 50 })
})
