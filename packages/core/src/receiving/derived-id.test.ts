import { expect, it } from 'vitest'
import { derivedId } from './derived-id.js'

const parts = { subscription: 'orders_1', causationId: 'm1', contract: 'card-charged', key: undefined, position: 0 }

it('gives the ids that inboxes already hold', () => {
  expect(derivedId(parts)).toBe('cee6afef-bdf5-83ae-83a4-a0f69d6e4489')
  expect(derivedId({ ...parts, key: 'é💳', position: 3 })).toBe('9cec7f85-e8ff-882a-8ec3-bca494cde5e0')
})

it('depends on every part, and on where one ends', () => {
  const changes = [
    {},
    { subscription: 'x' },
    { causationId: 'x' },
    { contract: 'x' },
    { key: 'null' },
    { position: 1 },
    { subscription: 'orders_1m', causationId: '1' },
  ]
  expect(new Set(changes.map((change) => derivedId({ ...parts, ...change }))).size).toBe(changes.length)
})
