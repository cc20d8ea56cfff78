import fc from 'fast-check'
import { expect, it } from 'vitest'
import { readEnvelope, writeEnvelope } from './envelope.js'

const RUN = { seed: 20_240_611, numRuns: 200 }

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\0'))
const optional = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined })
const channels = fc.record({
  kind: fc.constantFrom('command', 'event'),
  contract: text,
  name: text,
  ordered: fc.boolean(),
  partitions: optional(fc.integer({ min: 1 })),
  retentionMs: fc.maxSafeNat(),
  maxMessages: optional(fc.maxSafeNat()),
  maxBytes: optional(fc.maxSafeNat()),
  transient: optional(fc.boolean()),
  existing: optional(
    fc.array(
      fc.record({ transport: text, kind: text, name: text, settings: optional(fc.record({ routingKey: text })) }),
    ),
  ),
})
const messages = fc.record({
  id: text,
  type: optional(text),
  contentType: optional(text),
  source: text,
  sentAt: fc.maxSafeNat(),
  dueAt: optional(fc.maxSafeNat()),
  expiresAt: optional(fc.maxSafeNat()),
  key: optional(text),
  correlationId: optional(text),
  causationId: optional(text),
  headers: fc.dictionary(fc.oneof(fc.stringMatching(/^[A-Za-z0-9][\w.-]*$/), fc.constant('constructor')), text),
  body: fc.uint8Array(),
})

it('reads back what it wrote, from text that a Postgres column can hold', () => {
  fc.assert(
    fc.property(channels, messages, fc.boolean(), (channel, rest, migrates) => {
      const message = { ...rest, type: rest.type ?? channel.contract }
      const written = writeEnvelope(channel, message, migrates)
      expect(written).not.toContain('\0')
      expect(readEnvelope(written, message.body)).toEqual({ channel, message, migrates })
    }),
    RUN,
  )
})

it("ignores a later release's fields, and refuses an envelope that is cut short", () => {
  fc.assert(
    fc.property(channels, messages, fc.nat(), (channel, rest, cut) => {
      const written = writeEnvelope(channel, { ...rest, type: channel.contract })
      expect(readEnvelope(`{"later":1,${written.slice(1)}`, rest.body)).toEqual(readEnvelope(written, rest.body))
      expect(() => readEnvelope(written.slice(0, cut % written.length), rest.body)).toThrow()
    }),
    RUN,
  )
})
