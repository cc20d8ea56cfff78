import fc from 'fast-check'
import { expect, it } from 'vitest'
import {
  broadcastName,
  groupNamePrefix,
  isResourceName,
  mayBeBroadcastName,
  mayBeGroupName,
  resourceName,
} from './names.js'

it.each([
  [undefined, 'command', 'payments.charge-card', undefined, 'payments-charge-card_8ce62b72cf99'],
  ['staging', 'event', 'payments.CardCharged', undefined, 'staging_payments-cardcharged_48b6871c14a4'],
  ['staging', 'event', 'a_b', 'Receipts v2', 'staging_a-b_receipts-v2_d308eaa1a82e'],
  [undefined, 'command', '支払い', undefined, 'x_a37a17ca3f9b'],
  [
    undefined,
    'command',
    'nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn',
    undefined,
    'nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn_05c58c91f72b',
  ],
])('keeps the name under which messages of %s, %s, %s, %s are stored', (namespace, kind, contract, group, name) => {
  expect(resourceName({ namespace, kind, contract, group })).toBe(name)
})

const alike = fc.string({
  unit: fc.constantFrom('a', 'A', '.', '_', '-', 'é', 'a'.repeat(60)),
  minLength: 1,
  maxLength: 3,
})
const text = fc.oneof(alike, fc.string({ unit: 'binary', minLength: 1 }))
const optional = fc.option(text, { nil: undefined, freq: 2 })
const parts = fc.record({
  namespace: optional,
  kind: fc.constantFrom('command', 'event'),
  contract: text,
  group: optional,
})

it('gives different parts different names, which every broker allows', () => {
  const sample = fc.sample(parts, { seed: 1, numRuns: 3000 })
  const names = sample.map(resourceName)
  expect(names.filter((name) => !/^[a-z0-9][a-z0-9_-]{0,63}$/.test(name))).toEqual([])
  expect(new Set(names).size).toBe(new Set(sample.map((each) => JSON.stringify(each))).size)
})

it("gives each broadcast a name of its own, under a prefix that no other event's or group's names have", () => {
  fc.assert(
    fc.property(parts, parts, (own, other) => {
      const { prefix, name } = broadcastName(own.namespace, own.contract)
      const again = broadcastName(own.namespace, own.contract)
      const sameEvent = own.namespace === other.namespace && own.contract === other.contract
      expect(name).toMatch(/^[a-z0-9][a-z0-9_-]{0,63}$/)
      expect([name.startsWith(prefix), again.prefix, again.name === name]).toEqual([true, prefix, false])
      expect(broadcastName(other.namespace, other.contract).name.startsWith(prefix)).toBe(sameEvent)
      expect(resourceName(other).startsWith(prefix)).toBe(false)
    }),
    { seed: 1 },
  )
})

it('recognises every group and broadcast of an event by its name, wherever the slug is cut', () => {
  const ofAnyLength = fc.integer({ min: 1, max: 60 }).map((length) => 'a'.repeat(length))
  const part = fc.oneof(text, ofAnyLength, fc.constant('0123456789ab'))
  fc.assert(
    fc.property(fc.option(part, { nil: undefined, freq: 2 }), part, part, (namespace, contract, group) => {
      const channel = resourceName({ namespace, kind: 'event', contract })
      const name = resourceName({ namespace, kind: 'event', contract, group })
      const broadcast = broadcastName(namespace, contract, 'ba9876543210').name
      expect([channel, name, broadcast, `${name}_7`].map(isResourceName)).toEqual([true, true, true, false])
      expect([name.startsWith(groupNamePrefix(channel)), mayBeGroupName(name, channel)]).toEqual([true, true])
      expect([mayBeBroadcastName(broadcast), mayBeBroadcastName(broadcast, channel)]).toEqual([true, true])
    }),
    { seed: 1, numRuns: 2000 },
  )
})

it.each([
  ['shop_paid_billing_0123456789ab', true, false],
  ['shop_paid_0123456789ab_0123456789ab', true, true],
  ['shop_paid_0123456789ab', false, false],
  ['shop_paid_billing', false, false],
  ['shop_paid_late_billing_0123456789ab', false, false],
  ['shop_sent_0123456789ab_0123456789ab', false, false],
])('says whether %s may be a group (%s) or a broadcast (%s) of an event', (name, group, broadcast) => {
  const channel = resourceName({ namespace: 'shop', kind: 'event', contract: 'paid' })
  expect([mayBeGroupName(name, channel), mayBeBroadcastName(name, channel)]).toEqual([group, broadcast])
})
