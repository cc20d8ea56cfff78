import type { Message } from 'waybill/transport'
import type { AmqpMessage, Options } from './client/amqplib.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { contentOf, contentOfDelayed, fromAmqp, leaveAtOf, withLeaveAt, redeliveriesOf } from './wire.js'

const body = Buffer.from('{}')
const plain: Message = { id: 'i', type: 't', source: 's', sentAt: 1_700_000_000_123, headers: {}, body }
const failure = { ref: 'r', reason: 'permanent-error', error: 'no', attempts: 1, failedAt: 5 } as const
const read = (properties: Options.Publish) =>
  fromAmqp({ properties: properties as AmqpMessage['properties'], content: body })

test('a plain message takes one table header', () => {
  const properties = contentOf(plain).properties
  expect(properties).toMatchObject({ messageId: 'i', type: 't', appId: 's', timestamp: 1_700_000_000 })
  expect(properties.headers).toEqual({ 'ce-time': '2023-11-14T22:13:20.123Z' })
})

test('the content type travels in its own property, and is JSON unless the message names another', () => {
  expect(contentOf(plain).properties.contentType).toBe('application/json')
  const { properties } = contentOf({ ...plain, contentType: 'application/x-protobuf' })
  expect(properties).toEqual({ ...contentOf(plain).properties, contentType: 'application/x-protobuf' })
  expect(read(properties).contentType).toBe('application/x-protobuf')
})

test('metadata round-trip, also those too long for a basic property', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 200, size: 'max' })
  const optional = <T>(values: fc.Arbitrary<T>) => fc.option(values, { nil: undefined })
  const metadata = fc.record({
    id: text,
    type: text,
    source: text,
    key: optional(text),
    correlationId: optional(text),
    failedRuns: optional(fc.nat(1000)),
    cutAt: optional(fc.integer({ min: 1, max: 2 ** 42 })),
    copiedAt: optional(fc.integer({ min: 1, max: 2 ** 42 })),
    failure: optional(fc.constant(failure)),
    headers: fc.dictionary(fc.stringMatching(/^h\w{0,9}$/), fc.string({ unit: 'grapheme' })),
  })
  const property = fc.property(metadata, (fields) => {
    const message = { ...plain, ...fields }
    const properties = contentOf(message).properties
    const { messageId, type, appId, correlationId } = properties
    for (const value of [messageId, type, appId, correlationId]) {
      expect(Buffer.byteLength(value ?? '')).toBeLessThan(256)
    }
    expect(read(properties)).toEqual(message)
  })
  fc.assert(property, { seed: 1 })
})

test("a foreign message keeps its headers as text, and none of the broker's", () => {
  const headers = {
    n: 1,
    yes: true,
    raw: Buffer.from('é'),
    table: {},
    none: null,
    'x-delivery-count': 3,
    CC: 'q',
    'x-death': [{}],
  }
  expect(read({ headers, timestamp: 7 })).toEqual({
    sentAt: 7000,
    headers: { n: '1', yes: 'true', raw: 'é', table: '{}', none: '' },
    body,
  })
  expect([1.7e9, 1.7e12, 0].map((timestamp) => read({ timestamp }).sentAt)).toEqual([1.7e12, 1.7e12, undefined])
  expect(read({ timestamp: 2 ** 60 })).toEqual({ headers: {}, body })
})

test('a decimal keeps its sign and places, and a table that nests too deep is left out', () => {
  const decimal = (digits: number, places: number) => ({ '!': 'decimal', value: { digits, places } })
  const deep = Array.from({ length: 5000 }).reduce<object>((inner) => [inner], {})
  const headers = { a: decimal(2 ** 32 - 5, 3), b: decimal(100, 0), deep }
  expect(read({ headers }).headers).toEqual({ a: '-0.005', b: '100' })
})

test("the AMQP binding's headers do not name a message that Waybill wrote", () => {
  const message = { ...plain, headers: { cloudEvents_id: 'other', cloudEvents_source: '/other' } }
  expect(read(contentOf(message).properties)).toEqual(message)
})

test("an envelope's attributes leave room for the reason of its dead letter", () => {
  const event = { specversion: '1.0', subject: 'x'.repeat(100_000), id: '1', source: '/s', data: 1 }
  const properties = { contentType: 'application/cloudevents+json' } as AmqpMessage['properties']
  const message = fromAmqp({ properties, content: Buffer.from(JSON.stringify(event)) })
  expect([message.id, message.headers, String(message.body)]).toEqual(['1', {}, '1'])
})

test.each(['h', 'ce-h'])(
  'a foreign message full of %s headers leaves room for the reason of its dead letter',
  (stem) => {
    const headers = Object.fromEntries(Array.from({ length: 9000 }, (_, n) => [`${stem}${n}`, 'x']))
    const kept = read({ headers }).headers
    expect(read(contentOf({ ...plain, headers: kept, failure }).properties)).toMatchObject({ headers: kept, failure })
  },
)

test('a delayed message moves on with its own metadata, and without the headers of its delay queue', () => {
  const message = { ...plain, dueAt: 9000, failedRuns: 2, headers: { mine: 'x' } }
  const { properties } = withLeaveAt(contentOf(message), 5000)
  const headers = { ...properties.headers, 'x-delivery-count': 3, 'x-acquired-count': 4 }
  const delayed = { properties: { ...properties, headers }, content: body } as unknown as AmqpMessage
  expect(leaveAtOf(delayed)).toBe(5000)
  expect(fromAmqp(delayed)).toEqual(message)
  expect(contentOfDelayed(delayed)).toStrictEqual(contentOf(message))
})

const redeliveries = (headers?: Record<string, unknown>, redelivered = true) =>
  redeliveriesOf({ fields: { redelivered }, properties: { headers } } as AmqpMessage)

test('redeliveries are read from the header of either version of the broker', () => {
  expect(redeliveries({ 'x-delivery-count': 3 })).toBe(3)
  expect(redeliveries({ 'x-acquired-count': 2 })).toBe(2)
  expect(redeliveries({ 'x-acquired-count': 5, 'x-delivery-count': 1 })).toBe(5)
})

test('a classic queue keeps no count, so its redelivery may be any', () => {
  expect([redeliveries(undefined, false), redeliveries()]).toEqual([0, Infinity])
})

test.each([0, -1, NaN, 'many', { toString: 1 }])("a producer's own count of %o does not hide the broker's", (own) => {
  expect(redeliveries({ 'x-delivery-count': own }, false)).toBe(0)
  expect(redeliveries({ 'x-acquired-count': own, 'x-delivery-count': 3 })).toBe(3)
})

test.each(['cloudEvents_source', 'cloudEvents:source'])('takes %s for the source, ahead of the app id', (name) => {
  const properties = { messageId: '1', appId: 'gateway', headers: { [name]: '/tills/a' } }
  const message = fromAmqp({ properties, content: Buffer.from('{}') } as Parameters<typeof fromAmqp>[0])
  expect(message).toMatchObject({ id: '1', source: '/tills/a' })
})
