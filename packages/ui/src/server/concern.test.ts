import { expect, it } from 'vitest'
import type { Concern, SubscriptionFigures } from '../protocol.js'
import { concernOf, worstFirst } from './concern.js'

const HOUR = 3_600_000
const calm = { contract: 'c', retentionMs: 10 * HOUR, backlog: 5, oldestAgeMs: 100, deadLetters: 0 }

it.each([
  ['none', {}, {}],
  ['unread', { deadLetters: 9 }, { unread: true }],
  ['expiring', { oldestAgeMs: 6 * HOUR, parkedKeys: 1 }, {}],
  ['expiring', { deadLetters: 1, deadLettersExpireInMs: HOUR }, {}],
  ['parked', { parkedKeys: 1, oldestAgeMs: HOUR }, {}],
  ['behind', { oldestAgeMs: 60_000, deadLetters: 9 }, {}],
  ['behind', { oldestAgeMs: undefined }, { stalledMs: 60_000 }],
  ['none', {}, { stalledMs: 60_000 }],
  ['dead-letters', { deadLetters: 1 }, {}],
  ['uncounted', { deadLetters: undefined }, {}],
  ['uncounted', { backlog: undefined }, {}],
  ['none', { deadLetters: undefined }, { hasDeadLetters: false }],
])('is %s for %o and %o', (concern, stats, rest) => {
  expect(concernOf({ stats: { ...calm, ...stats }, unread: false, hasDeadLetters: true, stalledMs: 0, ...rest })).toBe(
    concern,
  )
})

it('sorts by concern and then by size, and leaves backlogs of one magnitude in their order', () => {
  const row = (concern: Concern, figures = {}): SubscriptionFigures => ({
    ...{ id: '', concern, problems: [], history: { backlog: [], deadLetters: [] } },
    ...figures,
  })
  const worst = [row('unread'), row('dead-letters', { deadLetters: 9 }), row('dead-letters', { deadLetters: 2 })]
  const [large, small, larger] = [5000, 3, 70].map((backlog) => row('none', { backlog }))
  const given = [small, larger, large, ...worst.toReversed()] as SubscriptionFigures[]
  expect(given.sort(worstFirst)).toEqual([...worst, large, small, larger])
})
