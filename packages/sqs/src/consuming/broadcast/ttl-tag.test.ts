import fc from 'fast-check'
import { expect, test } from 'vitest'
import { heartbeatMs, isExpired, ttlTag, successors } from './ttl-tag.js'

test('a queue is kept for the whole linger after its next heartbeat was due, and not for twice as long', () => {
  fc.assert(
    fc.property(fc.nat(2 ** 31), fc.nat(999), fc.integer({ min: 10_000, max: 18_000_000 }), (now, lagMs, lingerMs) => {
      const tags = ttlTag(now - lagMs, lingerMs)
      expect(isExpired(tags, now + heartbeatMs(lingerMs) + lingerMs)).toBe(false)
      expect(isExpired(tags, now + 2 * lingerMs)).toBe(true)
    }),
    { seed: 1 },
  )
})

test('a queue without a readable TTL tag is not judged', () => {
  expect(isExpired({}, Date.now())).toBeUndefined()
  expect(isExpired({ 'waybill-keep-until': 'soon' }, Date.now())).toBeUndefined()
})

test('the search for orphans goes round from the own queue, and leaves that one out', () => {
  expect(successors('c', ['e', 'a', 'c', 'd', 'b'])).toEqual(['d', 'e', 'a', 'b'])
})
