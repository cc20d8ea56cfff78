import { gunzipSync, gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Message } from '../spi/message.js'
import { fromHeaders, toHeaders, type HeaderDialect } from './headers.js'
import { checkEnvelope } from './structured-mode.js'

const KAFKA: HeaderDialect = { prefix: 'ce_', percentEncoded: false }
const NATS: HeaderDialect = { prefix: 'ce-', percentEncoded: true, bareEnvelopes: true }
const contentType = 'application/cloudevents+json; charset=utf-8'
const EVENT = { specversion: '1.0', id: 'e%201', source: '/tills/a', type: 'paid', data: { n: 1 } }

const read = (text: string | Buffer, headers: object = { 'content-type': contentType }, dialect = KAFKA) =>
  fromHeaders(headers as Record<string, string>, Buffer.from(text), dialect)
const textOf = ({ body }: { body: Uint8Array }) => Buffer.from(body).toString()

test('the data of an envelope come out as they were written, whatever surrounds them', () => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), fc.nat(2), (data, other, indent) => {
    const envelope = { specversion: '1.0', before: { data: other }, data, after: [other, 'data'], id: 'e1' }
    const message = read(JSON.stringify(envelope, undefined, indent))
    expect(JSON.stringify(JSON.parse(textOf(message)))).toBe(JSON.stringify(data))
    expect([message.id, Object.keys(message.headers)]).toEqual(['e1', ['ce_before', 'ce_after']])
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ['"data": 12345678901234567890.10', '12345678901234567890.10'],
  ['"data_base64":"e30="', '{}'],
  ['"datacontentencoding":"base64","data":"e30="', '{}'],
  ['"datacontenttype":"text/plain","data":"{}"', '{}'],
  ['"datacontenttype":"application/vnd.x+json","data":"{}"', '"{}"'],
  ['"data":null', 'null'],
])('%s is the body %s', (members, body) => {
  const message = read(`\ufeff{"specversion":"1.0",${members}}`)
  expect([textOf(message), message.tombstone]).toEqual([body, undefined])
})

test('an event without data is a tombstone in either mode, and empty data of a stated type are not', () => {
  expect(read('{"specversion":"1.0"}').tombstone).toBe(true)
  expect(read('', { ce_specversion: '1.0' }).tombstone).toBe(true)
  expect(read('', { ce_specversion: '1.0', 'content-type': 'application/x-protobuf' }).tombstone).toBeUndefined()
  expect(read('', {}).tombstone).toBeUndefined()
})

test.each(['{"specversion":"1.0"', 'null', '{"data":1}', '[{"specversion":"1.0"}]', ''])(
  'the unreadable envelope %j keeps its bytes',
  (text) => expect(read(text)).toEqual({ headers: {}, contentType, body: Buffer.from(text) }),
)

test('the attributes of an envelope are not percent-decoded, and win over those beside it', () => {
  const headers = { 'Content-Type': contentType, 'ce-specversion': '1.0', 'ce-id': 'stale', rate: '5%25' }
  expect(read(JSON.stringify(EVENT), headers, NATS)).toMatchObject({
    id: 'e%201',
    idScope: 'source',
    headers: { rate: '5%' },
  })
})

test('without a content type, only a whole event is an envelope, and only where the dialect allows it', () => {
  const whole = JSON.stringify(EVENT)
  expect(textOf(read(whole, {}, NATS))).toBe('{"n":1}')
  const partial = JSON.stringify({ ...EVENT, source: undefined })
  expect(textOf(read(partial, {}, NATS))).toBe(partial)
  expect(textOf(read(whole, { 'Content-Type': 'application/json' }, NATS))).toBe(whole)
  expect(textOf(read(whole, { 'ce-specversion': '1.0' }, NATS))).toBe(whole)
  expect(textOf(read(whole, {}, KAFKA))).toBe(whole)
})

test('an envelope that an earlier release stored whole is listed as it is, and opened once it is redriven', () => {
  const body = Buffer.from(JSON.stringify(EVENT))
  const stored: Message = {
    id: 'S:1',
    type: 't',
    source: 'unknown',
    sentAt: 1,
    key: 'k',
    contentType,
    headers: {},
    body,
  }
  const failure = { ref: 'r', reason: 'invalid-payload', error: '', attempts: 0, failedAt: 1 } as const
  expect(read(body, toHeaders({ ...stored, failure }, NATS), NATS)).toEqual({ ...stored, failure })
  const redriven = read(body, toHeaders({ ...stored, onlyGroup: 'g' }, NATS), NATS)
  expect(redriven).toMatchObject({ id: EVENT.id, key: 'k', onlyGroup: 'g', body: Buffer.from('{"n":1}') })
})

test('the data of a gzipped envelope stay gzipped', () => {
  const message = read(gzipSync(JSON.stringify(EVENT)), { 'content-type': contentType, 'Content-Encoding': 'gzip' })
  expect([message.id, message.contentEncoding, gunzipSync(message.body).toString()]).toEqual([
    EVENT.id,
    'gzip',
    '{"n":1}',
  ])
})

test('an envelope that cannot be opened keeps its bytes, and is refused with the cause', () => {
  const refusal = (text: string | Buffer, headers?: object, decompressed?: Buffer) => {
    const message = read(text, headers)
    expect(Buffer.from(text).equals(message.body)).toBe(true)
    return () => checkEnvelope(message, decompressed ?? message.body, false)
  }
  expect(refusal(JSON.stringify([EVENT]), { 'content-type': 'application/cloudevents-batch+json' })).toThrow(/batch/)
  expect(refusal('\n', { 'content-type': 'application/cloudevents+protobuf' })).toThrow(/another format/)
  expect(refusal('{"specversion":"1.0","data_base64":"{}"}')).toThrow(/not base64/)
  const huge = Buffer.from(JSON.stringify({ ...EVENT, data: 'x'.repeat(5 * 1024 * 1024) }))
  expect(refusal(gzipSync(huge), { 'content-type': contentType, 'content-encoding': 'gzip' }, huge)).toThrow(/at most/)
})
