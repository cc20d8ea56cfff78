import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { checkHeaders, checkIdentifier, MAX_ERROR_BYTES, METADATA_RESERVE_BYTES } from '../../contracts/metadata.js'
import { label } from '../../support/options.js'
import { truncate } from '../../support/text.js'
import { fromHeaders, knownTime, toHeaders, type HeaderDialect } from './headers.js'
import { wireSize, type Message } from '../spi/message.js'

const RAW: HeaderDialect = { prefix: 'ce_', percentEncoded: false }
const ENCODED: HeaderDialect = { prefix: 'ce-', percentEncoded: true }
const body = Buffer.from('{}')

const awkward = fc.string({ unit: fc.constantFrom('%', '%41', ' ', '"', '+', '\r\n', '\0', '\ufeff', '💳') })
const anyText = fc.oneof(fc.string({ unit: 'binary' }), awkward, fc.constant('€'.repeat(85)))
const text = anyText.filter(Boolean)
const time = fc.integer({ min: 0, max: 4e12 })
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 })
const messages: fc.Arbitrary<Message> = fc.record({
  id: text,
  type: text,
  source: text,
  idScope: maybe(fc.constantFrom('contract', 'source')),
  sentAt: time,
  key: maybe(text),
  correlationId: maybe(text),
  causationId: maybe(text),
  failedRuns: maybe(fc.nat(1e6)),
  redrives: maybe(fc.nat(1e6)),
  dueAt: maybe(time),
  expiresAt: maybe(time),
  onlyGroup: maybe(text),
  failure: maybe(
    fc.record({
      ref: fc.uuid(),
      reason: fc.constant('attempts-exhausted'),
      error: fc.oneof(anyText, fc.constant('€'.repeat(682))),
      attempts: fc.nat(1e6),
      failedAt: time,
    }),
  ),
  headers: fc.dictionary(fc.stringMatching(/^h[\w.-]{0,9}$/), anyText),
  body: fc.constant(body),
})

/** As NATS frames headers, which is the longest form, with the key once more for a broker that repeats it. */
function bytesOf(message: Message, dialect: HeaderDialect): number {
  const lines = Object.entries(toHeaders(message, dialect)).map(([name, value]) => `${name}: ${value}\r\n`)
  return Buffer.byteLength(lines.join('') + (message.key ?? '')) + message.body.length
}

it('writes the headers that stored messages have', () => {
  const failure = { ref: 'r', reason: 'permanent-error', error: 'no "€"', attempts: 3, failedAt: 2000 } as const
  const chain = { key: 'k', correlationId: 'co', causationId: 'ca' }
  const marks = { failedRuns: 2, dueAt: 1000, expiresAt: 3000, onlyGroup: 'g', failure }
  const message = { id: 'i', type: 't', source: 's', sentAt: 0, ...chain, ...marks, headers: { Own: '5 %' }, body }
  expect(toHeaders(message, ENCODED)).toEqual({
    Own: '5%20%25',
    'ce-specversion': '1.0',
    'ce-id': 'i',
    'ce-type': 't',
    'ce-source': 's',
    'ce-time': '1970-01-01T00:00:00.000Z',
    'ce-partitionkey': 'k',
    'ce-correlationid': 'co',
    'ce-causationid': 'ca',
    'ce-expirytime': '1970-01-01T00:00:03.000Z',
    'ce-waybillfailedruns': '2',
    'ce-waybilldueat': '1970-01-01T00:00:01.000Z',
    'ce-waybillonlygroup': 'g',
    'ce-waybillref': 'r',
    'ce-waybillreason': 'permanent-error',
    'ce-waybillerror': 'no%20%22%E2%82%AC%22',
    'ce-waybillattempts': '3',
    'ce-waybillfailedat': '1970-01-01T00:00:02.000Z',
  })
  expect(toHeaders(message, RAW)).toMatchObject({ Own: '5 %', ce_id: 'i', ce_waybillerror: 'no "€"' })
})

it('encodes to printable ASCII', () => {
  fc.assert(
    fc.property(messages, (message) => /^[!-~]*$/.test(Object.values(toHeaders(message, ENCODED)).join(''))),
    { seed: 1 },
  )
})

it("leaves a foreign producer's percent signs alone, and takes what it cannot read as absent", () => {
  const wire = {
    rate: '5%20',
    'ce-time': 'noon',
    'ce-expirytime': '60',
    'ce-waybillfailedruns': '-1',
    'ce-subject': 's',
    'Nats-Msg-Id': 'n',
  }
  expect(fromHeaders(wire, body, ENCODED)).toEqual({ headers: { rate: '5%20', 'ce-subject': 's' }, body })
})

it('reads attributes in any letter case, in double quotes, and under the prefix that their version has', () => {
  const read = (wire: Record<string, string>) => fromHeaders(wire, body, ENCODED)
  const event = { id: 'a "b"', headers: { 'ce-subject': 's' } }
  expect(read({ 'Ce-Specversion': '1.0', 'CE-ID': 'a%20%22b%22', 'Ce-Subject': 's' })).toMatchObject(event)
  expect(read({ 'ce-specversion': '1.0', 'ce-id': '"a \\"b\\""', 'ce-subject': '"s"' })).toMatchObject(event)
  expect(read({ ce_specversion: '1.0', ce_id: 'a "b"', ce_subject: 's' })).toMatchObject(event)
  expect(read({ ce_id: 'copied from elsewhere' }).id).toBeUndefined()
})

it("gives another broker's headers names that this one can carry", () => {
  const headers = { ce_tenant: 'a', 'odd name:': 'b', '': 'c' }
  const wire = toHeaders({ id: 'i', type: 't', source: 's', sentAt: 0, headers, body }, ENCODED)
  expect(fromHeaders(wire, body, ENCODED).headers).toEqual({ 'ce-tenant': 'a', 'odd%20name%3A': 'b', '%': 'c' })
})

it("leaves a source that is part of a message's identity as its producer wrote it", () => {
  expect(toHeaders({ id: 'i', type: 't', source: 'my app', sentAt: 0, headers: {}, body }, RAW).ce_source).toBe(
    'my app',
  )
})

describe.each([RAW, ENCODED])('with the prefix $prefix', (dialect) => {
  it('any message reads back the same', () => {
    fc.assert(
      fc.property(messages, (message) => {
        expect(fromHeaders(toHeaders(message, dialect), body, dialect)).toEqual(message)
      }),
      { seed: 1 },
    )
  })

  it('a content encoding and a tombstone survive a copy, and a header of any case names the encoding', () => {
    const message = { id: 'i', type: 't', source: 's', sentAt: 1, headers: {}, contentType: 'a/b', body: Buffer.of() }
    const copy = (more: Partial<Message>) =>
      fromHeaders(toHeaders({ ...message, ...more }, dialect), message.body, dialect)
    expect(copy({ contentEncoding: 'gzip, br' }).contentEncoding).toBe('gzip, br')
    expect([copy({ tombstone: true }).tombstone, copy({}).tombstone]).toEqual([true, undefined])
    const compressed = { headers: { 'Content-Encoding': 'gzip' }, contentEncoding: 'gzip' }
    expect(copy({ headers: compressed.headers })).toEqual({ ...message, ...compressed })
    expect(copy(compressed)).toEqual({ ...message, ...compressed })
  })

  it('wireSize is an upper bound', () => {
    fc.assert(
      fc.property(messages, (message) => bytesOf(message, dialect) <= wireSize(message)),
      { seed: 1, numRuns: 300 },
    )
  })

  it("the reserve holds the largest dead letter's metadata", () => {
    /** The longest repeat of a character whose every byte is escaped that `check` lets through. */
    const longest = (check: (value: string) => unknown) => {
      let [fits, fails] = [1, METADATA_RESERVE_BYTES]
      while (fails - fits > 1) {
        const middle = (fits + fails) >> 1
        try {
          check('€'.repeat(middle))
          fits = middle
        } catch {
          fails = middle
        }
      }
      return '€'.repeat(fits)
    }
    const id = longest((value) => checkIdentifier(value, 'id'))
    const name = longest((value) => label.parse(value))
    const others = Object.fromEntries(Array.from({ length: 63 }, (_, n) => [String(n), '']))
    const headers = { ...others, h: longest((h) => checkHeaders({ ...others, h })) }
    const error = truncate('€'.repeat(METADATA_RESERVE_BYTES), MAX_ERROR_BYTES)
    const failure = { ref: 'r'.repeat(36), reason: 'attempts-exhausted', error, attempts: 1e6, failedAt: 0 } as const
    const ids = { id, key: id, correlationId: id, causationId: id }
    const names = { type: name, source: name, onlyGroup: name }
    const letter = { ...ids, ...names, sentAt: 0, dueAt: 0, failedRuns: 1e6, failure, headers, body }
    expect(bytesOf(letter, dialect)).toBeGreaterThan(8192 + MAX_ERROR_BYTES)
    expect(bytesOf(letter, dialect)).toBeLessThan(METADATA_RESERVE_BYTES)
  })
})

it('knows just those times after 1970 that survive a copy of their message', () => {
  const survives = (sentAt: number) =>
    !Number.isNaN(new Date(sentAt).getTime()) &&
    fromHeaders(toHeaders({ id: 'i', type: 't', source: 's', sentAt, headers: {}, body }, RAW), body, RAW).sentAt ===
      sentAt
  const edges = fc.constantFrom(-1, 0, 1, Date.UTC(10_000, 0) - 1, Date.UTC(10_000, 0), 2 ** 63, NaN)
  const property = fc.property(fc.oneof(edges, fc.maxSafeInteger(), fc.nat(2 ** 48)), (time) => {
    expect(knownTime(time)).toBe(time > 0 && survives(time) ? time : undefined)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
