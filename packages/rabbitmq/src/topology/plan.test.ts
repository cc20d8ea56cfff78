import { commandSubscription } from 'waybill/transport'
import type { Channel } from 'waybill/transport'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CONSUMER_TIMEOUT_MS, partitionPrefetch } from '../limits.js'
import { planChannel, planSubscription } from './plan.js'
import { requeueTarget } from './queues.js'
import { DELAY_TIERS_MS } from '../delays/tiers.js'

const command: Channel = { kind: 'command', contract: 'c', name: 'c', ordered: false, partitions: 3, retentionMs: 1 }

test('the names under which messages are stored never change', () => {
  const names = (channel: Channel, name: string) =>
    [...planChannel(channel), ...planSubscription({ ...commandSubscription(channel), name })]
      .map((r) => r.name)
      .join(' ')
  const waits = 'c.wait-500 c.wait-4000 c.wait-32000 c.wait-256000 c.wait-2048000 c.wait-16384000'
  expect(names(command, 'c')).toBe(`c c.wait c ${waits} c.dead c.scan`)
  expect(names({ ...command, maxBytes: 1 }, 'c')).toBe(`c c.wait c ${waits} c.dead c.scan c.due`)
  expect(names({ ...command, kind: 'event', ordered: true }, 'g')).toBe('c c.partitions-3 g.dead g.scan g.p0 g.p1 g.p2')
})

test('the prefetch of a partition, on which workers of all versions must agree, never changes', () => {
  expect([1, 8, 64, 256].map(partitionPrefetch)).toEqual([256, 32, 4, 4])
})

test('every key, and none, goes to a queue of the plan', () => {
  const partitions = fc.option(fc.integer({ min: 1, max: 256 }), { nil: undefined })
  const key = fc.option(fc.string({ unit: 'grapheme' }), { nil: undefined })
  const property = fc.property(fc.boolean(), partitions, key, (ordered, partitions, key) => {
    const channel = { ...command, ordered, partitions }
    const sources = planChannel(channel).flatMap(({ role, name }) => (role === 'source' ? name : []))
    expect(sources).toContain(requeueTarget(commandSubscription(channel), key))
  })
  fc.assert(property, { seed: 1 })
})

test('nothing on the broker removes a delayed message, and it may be held for its whole wait', () => {
  for (const tierMs of DELAY_TIERS_MS) {
    expect(planChannel({ ...command, maxMessages: 1 }).find(({ name }) => name === `c.wait-${tierMs}`)).toHaveProperty(
      'settings.arguments',
      {
        'x-queue-type': 'quorum',
        'x-overflow': 'reject-publish',
        'x-consumer-disconnected-timeout': 1000,
        'x-single-active-consumer': true,
        'x-delivery-limit': 2 ** 31 - 1,
        'x-consumer-timeout': CONSUMER_TIMEOUT_MS,
      },
    )
    expect(tierMs).toBeLessThan(CONSUMER_TIMEOUT_MS / 2)
  }
})
