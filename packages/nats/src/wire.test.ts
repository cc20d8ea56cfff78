import { randomBytes } from 'node:crypto'
import { deflateRawSync } from 'node:zlib'
import type { Message } from '@waybill/core/internal'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { headerBytes, toClientHeaders, type NatsMessage } from './client/message.js'
import { parseHeaderBlock } from './client/message.js'
import { decode, encode, encodeRetry, encodeCopy, fits, formatHeaderBlock, originOf } from './wire.js'

const RUNS = { seed: 4222, numRuns: 200 }
const MAX_PAYLOAD = 1024 * 1024

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(' ', '\t', '\r\n', '%', '%20', 'a', 'é', 'e\u0301', 'Nats-Msg-Id:', '%copy-') }),
)
const id = text.filter((value) => value !== '')
const base: Message = { id: 'm', type: 'pay', source: 'shop', sentAt: 0, headers: {}, body: Buffer.from('{}') }
const dedupId = ({ headers }: NatsMessage) => headers['Nats-Msg-Id']?.trim()

describe('a message on the wire', () => {
  it('keeps any Unicode in its id, key and headers', () => {
    const property = fc.property(id, id, text, (id, key, note) => {
      const message = { ...base, id, key, headers: { note } }
      expect(decode(encode(message), MAX_PAYLOAD)).toMatchObject(message)
    })
    fc.assert(property, RUNS)
  })

  it('names its content type, which is JSON by default', () => {
    const contentType = 'text/plain; charset="utf-8"'
    expect(decode(encode({ ...base, contentType }), MAX_PAYLOAD).contentType).toBe(contentType)
    expect(encode(base).headers['ce-datacontenttype']).toBe('application/json')
  })

  it('is deduplicated with another only if their ids are equal', () => {
    const property = fc.property(id, id, (one, other) => {
      expect(dedupId(encode({ ...base, id: one })) === dedupId(encode({ ...base, id: other }))).toBe(one === other)
    })
    fc.assert(property, RUNS)
  })

  it('is never deduplicated with a copy, even if its id imitates one', () => {
    const property = fc.property(id, (token) => {
      const copy = dedupId(encodeCopy(base, token)) ?? ''
      for (const id of [token, copy]) expect(dedupId(encode({ ...base, id }))).not.toBe(copy)
    })
    fc.assert(property, RUNS)
    expect(dedupId(encodeRetry(base, MAX_PAYLOAD))).not.toBe(dedupId(encodeRetry(base, MAX_PAYLOAD)))
  })

  it("does not spell the server's own headers in a value", () => {
    const { headers } = encode({ ...base, id: 'Nats-Rollup:all', headers: { note: 'Nats-Rollup:all' } })
    expect(formatHeaderBlock(headers).toString()).not.toContain('Nats-Rollup')
  })

  it('has headers that the client writes unchanged, in the bytes that the size checks count', () => {
    const property = fc.property(id, text, (id, note) => {
      const { headers } = encode({ ...base, id, headers: { note } })
      const written = (toClientHeaders(headers) as { toString(): string }).toString()
      expect(written).toBe(formatHeaderBlock(headers).toString())
      expect(Buffer.byteLength(written)).toBe(headerBytes(headers))
    })
    fc.assert(property, RUNS)
  })

  it.each([
    [
      'body',
      {
        body: Buffer.from(
          JSON.stringify(
            randomBytes(MAX_PAYLOAD)
              .toString('base64')
              .slice(0, MAX_PAYLOAD - 2),
          ),
        ),
      },
    ],
    ['headers', { headers: { note: ' '.repeat(60_000) } }],
  ])('can be retried with the largest %s that a foreign producer can send', (_, part) => {
    const message = { ...base, ...part, failedRuns: 2 }
    const retry = encodeRetry(message, MAX_PAYLOAD)
    const { body, headers, failedRuns } = decode(retry, MAX_PAYLOAD)
    expect(fits(retry, MAX_PAYLOAD)).toBe(true)
    expect({ headers, failedRuns }).toEqual({ headers: message.headers, failedRuns: 2 })
    expect(Buffer.compare(body, message.body)).toBe(0)
  })
})

describe('a foreign message', () => {
  it('has the headers that it spells, without its invalid lines', () => {
    const name = fc.constantFrom('a', 'ab', 'a:b', 'b', '', 'a b', 'é')
    const lines = fc.array(fc.tuple(name, fc.constantFrom(':', ': ', ''), name), { maxLength: 20, size: 'max' })
    const property = fc.property(lines, (parts) => {
      const lines = parts.map((part) => part.join(''))
      const pairs = lines.map((line) => /^([ab]+): *(.*?) *$/.exec(line)?.slice(1)).filter((pair) => pair !== undefined)
      const numbered = pairs.map(([header = '', value], index) => {
        const countIn = (some: string[][]) => some.filter(([other]) => other === header).length
        const count = countIn(pairs.slice(0, index + 1))
        return [count === countIn(pairs) ? header : `${header}#${count}`, value]
      })
      expect(parseHeaderBlock(Buffer.from(['NATS/1.0', ...lines, '', ''].join('\r\n')))).toEqual(
        Object.fromEntries(numbered),
      )
    })
    fc.assert(property, RUNS)
  })

  it('keeps its body whatever its header block holds', () => {
    const head = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.array(fc.tuple(text, text)).map((pairs) => `NATS/1.0\r\n${pairs.map((p) => p.join(':')).join('\r\n')}`),
    )
    const property = fc.property(head, fc.uint8Array(), (head, body) => {
      expect(decode({ headers: parseHeaderBlock(Buffer.from(head)), body }, MAX_PAYLOAD).body).toBe(body)
    })
    fc.assert(property, RUNS)
  })

  it.each([
    ['is not', Buffer.from('plain')],
    ['unpacks past the limit', deflateRawSync(Buffer.alloc(4 * MAX_PAYLOAD))],
  ])('stays as it is if it claims to be packed and %s', (_, body) => {
    expect(decode({ headers: { 'ce-waybillpacked': '0' }, body }, MAX_PAYLOAD).body).toBe(body)
  })
})

describe("the server's own words", () => {
  it.each([
    '$JS.ACK.orders.mail.2.31.40.1700000000123456789.7',
    '$JS.ACK._.HASH.orders.mail.2.31.40.1700000000123456789.7',
    '$JS.ACK.hub.HASH.orders.mail.2.31.40.1700000000123456789.7.token',
  ])('give the origin of %s', (subject) => {
    const sequences = { deliveries: 2, streamSequence: 31, deliverySequence: 40 }
    expect(originOf(subject)).toEqual({ stream: 'orders', storedAt: '1700000000123456789', ...sequences })
  })
})
