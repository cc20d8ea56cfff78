import { expect, it } from 'vitest'
import { atDefaultLease } from './defaults.js'

it.each([
  ['nats://a,b', 'nats://a,b'],
  ['nats://a?leaseMs=3000', 'nats://a'],
  ['nats://a?caFile=%2Fca%20file&leaseMs=3000&replicas=1', 'nats://a?caFile=%2Fca%20file&replicas=1'],
])('takes only the lease out of %s', (url, expected) => {
  expect(atDefaultLease({ url, adapter: 'file:///a.js' })).toEqual({ url: expected, adapter: 'file:///a.js' })
})
