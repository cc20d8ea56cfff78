import { expect, it } from 'vitest'
import { statsLines } from './stats-lines.js'

const DAY_MS = 86_400_000

it.each([
  [undefined, /^(?!.*dead letters)/],
  [6 * DAY_MS, /^(?!.*expiring).*dead letters of paid \(group billing\) are kept for 6d 0h or more/],
  [2 * DAY_MS, /expiring: .*dead letters of paid \(group billing\) in 2d 0h/],
  [0, /expiring: .*at any moment/],
])('dead letters with %s ms left are shown as %s', (deadLettersExpireInMs, shown) => {
  const subscription = {
    contract: 'paid',
    group: 'billing',
    retentionMs: DAY_MS,
    deadLetters: 1,
    deadLettersExpireInMs,
  }
  expect(JSON.stringify(statsLines({ subscriptions: [subscription], problems: [] }))).toMatch(shown)
})

it('parked keys get a table only where a subscription can park them', () => {
  const plain = { contract: 'paid', retentionMs: DAY_MS }
  const parked = { ...plain, contract: 'post', parkedKeys: 2, parkedMessages: 1200, oldestParkedAgeMs: 200_000 }
  const textOf = (...subscriptions: (typeof plain)[]) => JSON.stringify(statsLines({ subscriptions, problems: [] }))
  expect(textOf(plain)).not.toContain('PARKED')
  expect(textOf(plain, parked)).toMatch(/PARKED FOR(?!.*paid).*post.*"2".*1,200.*3m 20s/)
})
