import fc from 'fast-check'
import { expect, test } from 'vitest'
import { headerSize, MAX_HEADER_BYTES, MAX_HEADERS } from '../contracts/metadata.js'
import { withPassedOnHeaders } from './passed-on-headers.js'

test("whatever arrived can be passed on within the limits, and never displaces the handler's own", () => {
  const value = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constant('\udcc8'),
    fc.nat(9000).map((n) => 'x'.repeat(n)),
  )
  const arrived = fc.dictionary(fc.string({ unit: 'binary', minLength: 1 }), value, { maxKeys: 100, size: 'max' })
  const own = { mine: 'x'.repeat(4000) }
  const property = fc.property(arrived, (handled) => {
    const { headers, crowdedOut } = withPassedOnHeaders({ ...handled, ...own }, handled)
    const entries = Object.entries(headers)
    expect(headers.mine).toBe(own.mine)
    expect(entries.length).toBeLessThanOrEqual(MAX_HEADERS)
    expect(entries.reduce((sum, entry) => sum + headerSize(...entry), 0)).toBeLessThanOrEqual(MAX_HEADER_BYTES)
    expect([...Object.keys(headers), ...crowdedOut].toSorted()).toEqual([...Object.keys(handled), 'mine'].toSorted())
  })
  fc.assert(property, { seed: 1, numRuns: 50 })
})

test('what describes the handled message is left out', () => {
  const kept = { __TypeId__: 'a', 'ce-tenant': 'b', traceparent: 'c' }
  const about = [
    'ce-subject',
    'ce_dataschema',
    'ce_kafkapartition',
    'Content-Encoding',
    '__value_schema_id',
    'contentType',
    'cloudEvents:id',
  ]
  const handled = { ...kept, ...Object.fromEntries(about.map((name) => [name, 'x'])) }
  expect(withPassedOnHeaders(handled, handled)).toEqual({ headers: kept, crowdedOut: [] })
})

test("a handler that writes the AMQP binding's headers itself keeps those that equal the handled message's", () => {
  const handled = { cloudEvents_id: '1', cloudEvents_specversion: '1.0' }
  const given = { ...handled, cloudEvents_id: '2' }
  expect(withPassedOnHeaders(given, handled).headers).toEqual(given)
})

test("a handler's own header is checked as in any send", () => {
  expect(() => withPassedOnHeaders({ 'ce-subject': 'mine' }, { 'ce-subject': 'theirs' })).toThrow(/reserved/)
})
