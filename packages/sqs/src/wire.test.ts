import { createHash, randomUUID } from 'node:crypto'
import { METADATA_RESERVE_BYTES, type Channel, type Failure, type Message } from '@waybill/core/internal'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { deadLetterEntry, forwardedEntry, liveEntry, requeuedEntry, type Entry } from './sending/entries.js'
import { redeliveriesOf, unpack } from './wire.js'

const MIB = 1024 * 1024
const seeded = { seed: 1 }
const base: Message = { id: randomUUID(), type: 't', source: 's', sentAt: 1, headers: {}, body: Buffer.from('{}') }
const unordered: Channel = { kind: 'command', contract: 't', name: 't', ordered: false, partitions: 1, retentionMs: 1 }
const ordered = { ...unordered, ordered: true }
const failure: Failure = { ref: randomUUID(), reason: 'attempts-exhausted', error: 'no', attempts: 5, failedAt: 2 }

/** Checks an entry against the rules that AWS documents, and returns what a receive would make of it. */
function throughSqs({ text, attributes = {}, groupId: group, bytes }: Entry, fifo = false) {
  const entries = Object.entries(attributes)
  const parts = [text, ...entries.flatMap(([name, { DataType, StringValue }]) => [name, DataType, StringValue])]
  expect(entries.length).toBeLessThanOrEqual(1)
  for (const part of parts) expect(part === '' || /[^\t\n\r -\ud7ff\ue000-\ufffd]/.test(part)).toBe(false)
  expect(bytes).toBe(Buffer.byteLength(parts.join('')))
  expect(bytes).toBeLessThanOrEqual(MIB)
  if (group !== undefined) expect(group).toMatch(/^[!-~]{1,128}$/)
  return unpack({ Body: text, MessageAttributes: attributes, Attributes: { MessageGroupId: group } }, fifo)
}

test('any metadata and any bytes round-trip in one attribute', () => {
  const text = fc.string({ unit: 'binary', minLength: 1 })
  const headers = fc.dictionary(fc.stringMatching(/^h[\w.-]{0,9}$/), fc.string({ unit: 'binary' }), {
    maxKeys: 64,
    noNullPrototype: true,
  })
  const body = fc.oneof(fc.uint8Array(), fc.json(), text).map((value) => Buffer.from(value))
  const time = fc.option(fc.integer({ min: 1, max: 2 ** 42 }), { nil: undefined })
  fc.assert(
    fc.property(
      fc.record({
        id: text,
        type: text,
        replyTo: text,
        key: text,
        correlationId: text,
        cutAt: time,
        copiedAt: time,
        headers,
        body,
      }),
      (fields) => {
        const message = { ...base, ...fields }
        expect(throughSqs(liveEntry(message, ordered, MIB), true)).toEqual(message)
      },
    ),
    seeded,
  )
})

test('the largest dead letter that Waybill can make stays plain text', () => {
  const worst = (bytes: number) => '\u0001'.repeat(bytes)
  const [id, label] = [worst(255), '\uffff'.repeat(200)]
  const body = Buffer.alloc(MIB - METADATA_RESERVE_BYTES, 'x')
  const metadata = { id, key: id, correlationId: id, causationId: id, type: label, source: label }
  const letter = {
    ...base,
    ...metadata,
    headers: { h: worst(8191) },
    failure: { ...failure, error: worst(2048) },
    body,
  }
  const entry = deadLetterEntry(letter, unordered, MIB)
  expect(entry.text === body.toString()).toBe(true)
  expect(throughSqs(entry).failure).toEqual(letter.failure)
})

test('a dead letter of the full size is deflated to make room for its metadata', () => {
  const body = Buffer.alloc(MIB, 'some text ')
  const letter = throughSqs(deadLetterEntry({ ...base, failure, body }, unordered, MIB))
  expect(body.equals(letter.body)).toBe(true)
  expect(letter).toMatchObject({ id: base.id, failure })
})

test.each([false, true])('one that will not shrink keeps its reason in the group id (FIFO: %s)', (fifo) => {
  const noise = createHash('shake128', { outputLength: MIB }).digest()
  const body = Buffer.from(noise.map((byte) => 32 + (byte % 95)))
  const letter = throughSqs(
    deadLetterEntry({ ...base, key: 'account-1', failure, body }, fifo ? ordered : unordered, MIB),
    fifo,
  )
  expect(body.equals(letter.body)).toBe(true)
  expect(letter).toMatchObject({ id: base.id, key: 'account-1', failure: { ...failure, error: '' } })
  expect(throughSqs(liveEntry({ ...base, failedRuns: 3, dueAt: 9, body }, unordered, MIB))).toMatchObject({
    failedRuns: 3,
    dueAt: 9,
  })
})

test.each([
  ['__TypeId__', { type: 't', headers: { __TypeId__: 'a b' } }, { headers: { __TypeId__: 'a b' } }],
  ['ce-type', { type: 'a b' }, { type: 'a b' }],
])("a channel's message that will not shrink keeps the attribute %s in each copy", (name, given, expected) => {
  const noise = createHash('shake128', { outputLength: MIB - `${name}Stringa b`.length }).digest()
  const message = { ...base, ...given, failure, body: Buffer.from(noise.map((byte) => 32 + (byte % 95))) }
  const entry = deadLetterEntry(message, { ...unordered, types: { header: '__TypeId__' } }, MIB)
  const raw = { MessageId: '', ReceiptHandle: '', Body: entry.text, MessageAttributes: entry.attributes }
  for (const copy of [entry, forwardedEntry({ ...raw, Attributes: { MessageGroupId: entry.groupId } }, 0)]) {
    expect(throughSqs(copy)).toMatchObject({ ...expected, id: base.id })
  }
})

test('a content type survives each form of a copy, and JSON adds no bytes', () => {
  const noise = Buffer.from(
    createHash('shake128', { outputLength: MIB })
      .digest()
      .map((byte) => 32 + (byte % 95)),
  )
  for (const body of [base.body, Buffer.of(0, 255), noise]) {
    const message = { ...base, id: '1', contentType: 'text/csv; a="b"', body }
    expect(throughSqs(liveEntry(message, unordered, MIB)).contentType).toBe(message.contentType)
    const letter = throughSqs(deadLetterEntry({ ...message, failure }, unordered, MIB))
    expect([letter.contentType, letter.failure?.failedAt]).toEqual([message.contentType, failure.failedAt])
  }
  expect(JSON.stringify(liveEntry(base, unordered, MIB))).not.toContain('contenttype')
  const { groupId } = deadLetterEntry({ ...base, id: '1', body: noise, failure }, unordered, MIB)
  expect(groupId?.split('"')).toEqual(['waybill', failure.ref, failure.reason, '5', '', '', '', '', '1', '2'])
})

test.each([
  [Buffer.of(0, 255, 1), 'AP8B'],
  [Buffer.from('\u0008\u0001'), 'CAE='],
  [Buffer.from('💳'), '8J+Ssw=='],
  [Buffer.of(), '='],
])('the body %j is sent as base64 that another program can read, beside readable metadata', (body, text) => {
  const entry = liveEntry({ ...base, body }, unordered, MIB)
  expect(entry.text).toBe(text)
  expect(JSON.parse(entry.attributes?.waybill?.StringValue ?? '')).toMatchObject({ 'ce-sqsbody': 'base64' })
  expect(throughSqs(entry)).toEqual({ ...base, body })
})

test.each([
  ['application/x-protobuf', 'CglwYXltZW50LTE='],
  ['text/plain', '\n\tpayment-1'],
  ['application/vnd.acme+json; v=2', '\n\tpayment-1'],
])('bytes that happen to be text are sent in the one form of %s', (contentType, text) => {
  expect(liveEntry({ ...base, contentType, body: Buffer.from('\n\tpayment-1') }, unordered, MIB).text).toBe(text)
})

test('the largest binary body fits as a send and as a dead letter', () => {
  const body = createHash('shake128', { outputLength: 0.75 * (MIB - METADATA_RESERVE_BYTES) }).digest()
  const letter = { ...base, headers: { h: '\u0001'.repeat(8191) }, failure, body }
  expect(liveEntry(letter, unordered, MIB).text === body.toString('base64')).toBe(true)
  expect(body.equals(throughSqs(deadLetterEntry(letter, unordered, MIB)).body)).toBe(true)
})

test.each([10, 0.75 * MIB - 300])('%i compressed bytes in base64 stay compressed bytes in a dead letter', (size) => {
  const body = gzipSync(createHash('shake128', { outputLength: size }).digest())
  const MessageAttributes = { 'Content-Encoding': { DataType: 'String', StringValue: 'gzip' } }
  const arrived = unpack({ Body: body.toString('base64'), MessageAttributes }, false)
  const letter = throughSqs(
    deadLetterEntry({ ...base, ...arrived, id: '1', type: 't', source: 's', sentAt: 1, failure }, unordered, MIB),
  )
  expect([body.equals(letter.body), letter.contentEncoding, letter.failure?.ref]).toEqual([true, 'gzip', failure.ref])
})

test('a resend has the same deduplication id, and no dead letter or redrive has', () => {
  const message = { ...base, key: 'k', failure }
  expect(liveEntry(message, ordered, MIB).deduplicationId).toBe(message.id)
  const entries = [liveEntry, requeuedEntry, requeuedEntry, deadLetterEntry, deadLetterEntry].map((entry) =>
    entry(message, ordered, MIB),
  )
  expect(new Set(entries.map(({ deduplicationId }) => deduplicationId)).size).toBe(5)
  const groups = entries.map(({ groupId }) => groupId)
  expect([groups.slice(0, 3), new Set(groups).size]).toEqual([['k', 'k', 'k'], 3])
})

test('one id gives another deduplication id with each type and each asking', () => {
  const changes = [{}, { type: 'a' }, { type: 'b' }, { replyTo: '1' }, { replyTo: '2' }]
  const ids = () => changes.map((change) => liveEntry({ ...base, ...change }, ordered, MIB).deduplicationId)
  expect(new Set(ids()).size).toBe(changes.length)
  expect(ids()).toEqual(ids())
})

test("a foreign message keeps its body and attributes, whatever is in the one of Waybill's name", () => {
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string(), fc.constant('deflate')), (odd) => {
      const MessageAttributes = {
        waybill: { DataType: 'String', StringValue: odd },
        rate: { DataType: 'String', StringValue: '100%20' },
        raw: { DataType: 'Binary', BinaryValue: Uint8Array.of(255) },
      }
      expect(unpack({ Body: '{}', MessageAttributes, Attributes: { MessageGroupId: 'g' } }, true)).toEqual({
        key: 'g',
        headers: { waybill: odd, rate: '100%20', raw: '\udcff' },
        body: Buffer.from('{}'),
      })
    }),
    seeded,
  )
})

test.each([
  [undefined, 0],
  ['1', 0],
  ['3', 2],
])('a receive count of %s means %i redeliveries', (ApproximateReceiveCount, redeliveries) => {
  expect(redeliveriesOf({ Attributes: { ApproximateReceiveCount } })).toBe(redeliveries)
})
