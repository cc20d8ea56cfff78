import type { Channel } from '@waybill/core/transport'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { partitionPrefetch, waitTierFor } from './limits.js'
import { sourceQueueFor } from './names.js'
import { planChannel, planSubscription } from './plan.js'

const command: Channel = { kind: 'command', contract: 'c', name: 'c', ordered: false, partitions: 3, retentionMs: 1 }

test('the names under which messages are stored never change', () => {
  const names = (channel: Channel, name: string) =>
    [...planChannel(channel), ...planSubscription({ channel, name, group: undefined })].map((r) => r.name).join(' ')
  expect(names(command, 'c')).toBe('c c c.dead c.wait-500 c.wait-4000 c.wait-32000 c.wait-256000')
  expect(names({ ...command, kind: 'event', ordered: true }, 'g')).toBe('c g.dead g.p0 g.p1 g.p2')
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
    expect(sources).toContain(sourceQueueFor({ channel, name: 'c', group: undefined }, key))
  })
  fc.assert(property, { seed: 1 })
})

test('a wait takes the longest tier that does not make it late', () => {
  expect([0, 499, 500, 3999, 4000, 1e9].map(waitTierFor)).toEqual([undefined, undefined, 500, 500, 4000, 256_000])
})
