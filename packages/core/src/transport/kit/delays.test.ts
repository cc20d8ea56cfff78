import fc from 'fast-check'
import { expect, it } from 'vitest'
import type { Channel } from '../../contracts/channel.js'
import { delayTierFor, takesDelays } from './delays.js'

it('picks the longest tier that does not overshoot, or else the first', () => {
  const tiers = fc.uniqueArray(fc.nat(1000), { minLength: 1 }).map((all) => all.sort((a, b) => a - b))
  fc.assert(
    fc.property(tiers, fc.integer({ min: -100, max: 1100 }), (tiersMs, delayMs) => {
      const fitting = tiersMs.filter((tierMs) => tierMs <= delayMs)
      expect(tiersMs[delayTierFor(tiersMs, delayMs)]).toBe(Math.max(Math.min(...tiersMs), ...fitting))
    }),
    { seed: 1 },
  )
})

it.each<[Partial<Channel>, boolean]>([
  [{}, true],
  [{ ordered: true }, false],
  [{ transient: true }, false],
  [{ existing: [{ transport: 'Here', kind: 'queue', name: 'q' }] }, false],
  [{ existing: [{ transport: 'Elsewhere', kind: 'queue', name: 'q' }] }, true],
])('says whether a channel with %j takes delays', (fields, takes) => {
  const channel = {
    kind: 'event',
    contract: 'c',
    name: 'c',
    ordered: false,
    partitions: undefined,
    retentionMs: 1,
  } as const
  expect(takesDelays({ ...channel, ...fields }, 'Here')).toBe(takes)
})
