import { avro } from '@waybill/avro'
import { base64, CodecUnavailableError, json, type Codec } from '@waybill/core'
import { protobuf } from '@waybill/protobuf'
import { readFileSync } from 'node:fs'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { LegacySchema } from '../../protobuf/src/fixtures/shop/legacy_pb.js'
import { OrderSchema, Refund_ReasonSchema } from '../../protobuf/src/fixtures/shop/order_pb.js'
import { confluent, type ConfluentOptions } from './codec.js'
import { frame } from './framing.js'
import { schemaRegistry } from './http.js'
import type { RegistrySchema, SchemaRegistry } from './registry.js'
import { standInRegistry } from './stand-in.fixture.js'

const context = { contract: 'test', maxBytes: 1_000_000, contentType: 'application/json', headers: {} }
const record = (name: string, ...fields: object[]) => ({ type: 'record', name, fields })
const CHARGE = record('Charge', { name: 'cents', type: 'int' })
const stored = (schema: unknown, more = {}) => ({ schema: JSON.stringify(schema), ...more })

const encode = async (codec: Codec, payload: unknown) =>
  Buffer.from(await codec.encode(payload, context)).toString('hex')
const decode = async (codec: Codec, hex: string, headers = {}) =>
  await codec.decode(Buffer.from(hex, 'hex'), { ...context, headers })

/** A refusal that no wait would mend. */
async function refusalOf(work: Promise<unknown>): Promise<string> {
  const error = await work.then(
    () => expect.unreachable(),
    (reason: unknown) => reason,
  )
  expect(error).not.toBeInstanceOf(CodecUnavailableError)
  return String(error)
}

async function setUp() {
  const standIn = await standInRegistry()
  const registry = schemaRegistry({ url: standIn.url })
  return { standIn, framed: (codec: Codec, options?: ConfluentOptions) => confluent(codec, { registry, ...options }) }
}

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }))
afterEach(() => void vi.useRealTimers())

describe('a sender', () => {
  it('registers nothing by default, and sends once its schema is there', async () => {
    const { standIn, framed } = await setUp()
    const codec = framed(avro(CHARGE), { subject: 's' })
    expect(await refusalOf(encode(codec, { cents: 1 }))).toContain('does not have this schema under s')
    standIn.add('other', stored('int'))
    standIn.add('s', stored(CHARGE))
    vi.advanceTimersByTime(1000)
    expect(await encode(codec, { cents: 1 })).toBe('000000000202')
    expect(standIn.requests.filter(({ url }) => url?.endsWith('/versions'))).toEqual([])
  })

  it('takes the latest version for its schema in another spelling, but not for another schema', async () => {
    const { standIn, framed } = await setUp()
    standIn.add('s', { schema: JSON.stringify(CHARGE, null, 2) })
    standIn.add('j', stored({ type: 'string' }, { schemaType: 'JSON' }))
    expect(await encode(framed(avro(CHARGE), { subject: 's' }), { cents: 1 })).toBe('000000000102')
    const other = framed(avro(record('Charge', { name: 'euros', type: 'int' })), { subject: 's' })
    expect(await refusalOf(encode(other, { euros: 1 }))).toContain('is written as euros and read as cents')
    expect(await refusalOf(encode(framed(json(), { subject: 'j', jsonSchema: {} }), 1))).toContain('does not have')
  })

  it("sends Protobuf with a registry's files only if they declare each of its fields", async () => {
    const { standIn, framed } = await setUp()
    const fileOf = (name: string) =>
      readFileSync(new URL(`../../protobuf/src/fixtures/shop/${name}.proto`, import.meta.url), 'utf8')
    let count = 0
    function send(from: string, to: string) {
      const subject = `s${count++}`
      const [money, order] = ['money', 'order'].map((name) => ({
        schemaType: 'PROTOBUF',
        schema: fileOf(name).replace(from, to),
      }))
      standIn.add(`${subject}-money`, money ?? expect.unreachable())
      const references = [{ name: 'shop/money.proto', subject: `${subject}-money`, version: 1 }]
      standIn.add(subject, { ...(order ?? expect.unreachable()), references })
      return encode(framed(protobuf(OrderSchema), { subject }), { id: 'a' })
    }
    expect(await send('bool gift = 20;', 'bool gift = 20 [(a) = 1, b = 2]; option c = 3; bool more = 99;')).toBe(
      '0000000002000a0161',
    )
    expect(await refusalOf(send('bool gift = 20;', ''))).toContain('it lacks shop.Order.gift')
    expect(await refusalOf(send('card = 5', 'card = 50'))).toContain('it lacks shop.Order.card')
    expect(await refusalOf(send('repeated Line', 'Line'))).toContain('it lacks shop.Order.lines')
    expect(await refusalOf(send('int64 cents', 'sint64 cents'))).toContain('it lacks shop.Money.cents')
    standIn.add('legacy', { schemaType: 'PROTOBUF', schema: fileOf('legacy') })
    expect(await encode(framed(protobuf(LegacySchema), { subject: 'legacy' }), { id: 'a' })).toMatch(/000a0161$/)
  })

  it('registers its references first, and asks nothing after that', async () => {
    const { standIn, framed } = await setUp()
    const refund = record('Refund', { name: 'of', type: 'Charge' })
    const inner = avro(record('Batch', { name: 'a', type: 'Refund' }, { name: 'b', type: 'Charge' }), {
      references: [CHARGE, refund],
    })
    const codec = framed(inner, { subject: 's', register: true, referenceSubjects: { Charge: 'charges-value' } })
    const payload = { a: { of: { cents: 1 } }, b: { cents: 2 } }
    expect(await Promise.all([encode(codec, payload), encode(codec, payload)])).toEqual(Array(2).fill('00000000030204'))
    const registered = standIn.requests
      .filter(({ url }) => url?.endsWith('/versions'))
      .map(({ url }) => url?.split('/')[2])
    expect(registered).toEqual(['charges-value', 'Refund', 's'])
    expect(await decode(framed(inner), '00000000030204')).toEqual(payload)
    standIn.fault = (response) => response.destroy()
    expect(await encode(codec, payload)).toBe('00000000030204')
  })

  it('uses an id or version only if that schema describes its bytes', async () => {
    const { standIn, framed } = await setUp()
    standIn.add('s', stored({ ...CHARGE, doc: 'A charge' }))
    standIn.add('s', stored(record('Charge', { name: 'cents', type: 'int' }, { name: 'fee', type: 'int', default: 0 })))
    standIn.add('other', stored({ ...CHARGE, name: 'Refund' }))
    const send = (options: ConfluentOptions) => encode(framed(avro(CHARGE), options), { cents: 1 })
    expect([await send({ id: 1 }), await send({ subject: 's', version: 1 })]).toEqual(Array(2).fill('000000000102'))
    expect(await refusalOf(send({ subject: 's', version: 'latest' }))).toContain(
      'is written as nothing and read as fee',
    )
    expect(await refusalOf(send({ id: 3 }))).toContain('is written as Charge and read as Refund')
    expect(await refusalOf(send({ id: 9 }))).toContain('no schema with the id 9')
    expect(await refusalOf(send({ subject: 's', version: 9 }))).toContain('no version 9 of s')
    expect(await refusalOf(send({}))).toContain('needs the option subject or id')
  })

  it("writes its branch of a topic's union, and a receiver refuses the other branches", async () => {
    const { standIn, framed } = await setUp()
    standIn.add('s', stored([record('Refund'), CHARGE]))
    const codec = framed(avro(CHARGE), { subject: 's', version: 'latest' })
    expect(await encode(codec, { cents: 2 })).toBe('00000000010204')
    expect(await decode(codec, '00000000010204')).toEqual({ cents: 2 })
    expect(await refusalOf(decode(codec, '000000000100'))).toContain('is written as Refund and read as Charge')
  })

  it("takes Protobuf's indexes from the registry's file, and a receiver refuses another message type", async () => {
    const { standIn, framed } = await setUp()
    const schema =
      'package shop; message Refund { message Other {} message Reason { string text = 1; } } message Order {}'
    standIn.add('s', { schemaType: 'PROTOBUF', schema })
    const codec = framed(protobuf(Refund_ReasonSchema), { id: 1 })
    const body = await encode(codec, { text: 'a' })
    expect([body, await decode(codec, body)]).toEqual(['00000000010400020a0161', { text: 'a' }])
    expect(await refusalOf(decode(framed(protobuf(OrderSchema)), body))).toContain(
      'is a shop.Refund.Reason, not a shop.Order',
    )
    expect(await refusalOf(decode(codec, '00000000010208'))).toContain('no message at the indexes [4]')
  })

  it('sends nothing in the clear that the schema says to encrypt', async () => {
    const { standIn, framed } = await setUp()
    const rules = [
      { name: 'positive', kind: 'CONDITION' },
      { name: 'off', kind: 'TRANSFORM', disabled: true },
    ]
    standIn.add('a', stored({ ...CHARGE, doc: 'a' }, { ruleSet: { domainRules: rules } }))
    standIn.add('b', stored(CHARGE, { ruleSet: { domainRules: [...rules, { name: 'encrypt', kind: 'TRANSFORM' }] } }))
    expect(await encode(framed(avro(CHARGE), { id: 1 }), { cents: 1 })).toBe('000000000102')
    const codec = framed(avro(CHARGE), { subject: 'b' })
    expect(await refusalOf(encode(codec, { cents: 1 }))).toMatch(/cannot run: encrypt$/)
    expect(await refusalOf(decode(codec, '000000000202'))).toMatch(/cannot run: encrypt$/)
  })
})

describe('a receiver', () => {
  const SCHEMA: RegistrySchema = { type: 'AVRO', text: JSON.stringify(CHARGE), references: [] }
  const withId = (id: number) => Buffer.from(frame(id, Buffer.of(2))).toString('hex')

  function over(answer: (id: number | string) => RegistrySchema | undefined, more: Partial<SchemaRegistry> = {}) {
    const asked: unknown[] = []
    const unused = () => expect.unreachable()
    const byId = (id: number | string) => (asked.push(id), Promise.resolve(id).then(answer))
    const registry = { byId, byVersion: unused, lookUp: unused, register: unused, ...more }
    return { asked, codec: confluent(avro(CHARGE), { registry }) }
  }

  it.each([
    ['', "lacks Confluent's prefix"],
    ['00000001', "lacks Confluent's prefix"],
    ['7b226122 3a317d', "lacks Confluent's prefix"],
    ['00ffffffff02', 'is negative'],
  ])('refuses the body "%s" without asking', async (hex, problem) => {
    const { asked, codec } = over(() => SCHEMA)
    expect([await refusalOf(decode(codec, hex.replace(' ', ''))), asked]).toEqual([
      expect.stringContaining(problem),
      [],
    ])
  })

  it.each([
    ['sint64 cents = 2; string currency = 1;', 'shop.Money.cents is written as sint64 and read as int64'],
    ['uint64 cents = 2;', 'shop.Money.cents is written as uint64 and read as int64'],
    ['int64 cents = 3;', 'shop.Money.cents is written as field 3 and read as field 2'],
    ['int32 cents = 2; sint64 fee = 3;', undefined],
    ['uint32 amount = 2;', undefined],
  ])('refuses Protobuf that it would misread, from a file with %s', async (fields, problem) => {
    const { standIn, framed } = await setUp()
    standIn.add('money', { schemaType: 'PROTOBUF', schema: `package shop; message Money { ${fields} }` })
    const references = [{ name: 'shop/money.proto', subject: 'money', version: 1 }]
    standIn.add('order', { schemaType: 'PROTOBUF', schema: 'package shop; message Order {}', references })
    const decoding = decode(framed(protobuf(OrderSchema)), '000000000200')
    if (problem === undefined) expect(await decoding).toMatchObject({ id: '' })
    else expect(await refusalOf(decoding)).toContain(problem)
  })

  it("takes the id from a header, unless that is left over on a body of Waybill's own", async () => {
    const { asked, codec } = over(() => SCHEMA)
    const withHeader = (value: string) => ({ __value_schema_id: value })
    const guid = withHeader(`\x01${'\udcff'.repeat(15)}a`)
    expect(await decode(codec, '00', guid)).toEqual({ cents: 0 })
    expect(await decode(codec, '02', withHeader('\0\0\0\0\x07'))).toEqual({ cents: 1 })
    const own = { ...context, contentType: codec.contentType, headers: guid }
    expect(await codec.decode(Buffer.from(withId(8), 'hex'), own)).toEqual({ cents: 1 })
    const wrapped = base64(codec)
    const text = Buffer.from(Buffer.from(withId(8), 'hex').toString('base64'))
    expect(await wrapped.decode(text, { ...own, contentType: wrapped.contentType })).toEqual({ cents: 1 })
    for (const header of ['', '\0', '\x01short', 'neither an id nor a GUID']) {
      expect(await refusalOf(decode(codec, withId(1), withHeader(header)))).toContain('holds neither')
    }
    expect(asked).toEqual(['ffffffff-ffff-ffff-ffff-ffffffffff61', 7, 8])
  })

  it('refuses a schema of another format, one that is invalid, and one with endless references', async () => {
    const refusal = (schema: Partial<RegistrySchema>, more = {}) =>
      refusalOf(decode(over(() => ({ ...SCHEMA, ...schema }), more).codec, withId(1)))
    const references = (version: number) => [{ name: `N${version}`, subject: 's', version }]
    const byVersion = (_: string, version: number) =>
      Promise.resolve({ ...SCHEMA, references: references(version + 1) })
    expect(await refusal({ type: 'JSON' })).toContain('is of the type JSON, not AVRO')
    expect(await refusal({ text: '['.repeat(100_000) })).toContain('schema 1 cannot be read')
    expect(await refusal({ references: references(1) }, { byVersion })).toContain('over 200 references')
  })

  it('waits through any error of the registry, and asks again once a second', async () => {
    let isUp = false
    const { asked, codec } = over(() => (isUp ? SCHEMA : expect.unreachable()))
    for (const waitMs of [0, 999, 3_600_000]) {
      vi.advanceTimersByTime(waitMs)
      await expect(decode(codec, withId(1))).rejects.toBeInstanceOf(CodecUnavailableError)
    }
    isUp = true
    vi.advanceTimersByTime(1000)
    expect([await decode(codec, withId(1)), asked]).toEqual([{ cents: 1 }, [1, 1, 1]])
  })

  it('waits 30 s for an unknown id, then refuses it, and reads it once the registry has it', async () => {
    let isKnown = false
    const { codec } = over(() => (isKnown ? SCHEMA : undefined))
    for (const waitMs of [0, 29_000]) {
      vi.advanceTimersByTime(waitMs)
      await expect(decode(codec, withId(7))).rejects.toBeInstanceOf(CodecUnavailableError)
    }
    vi.advanceTimersByTime(1000)
    expect(await refusalOf(decode(codec, withId(7)))).toContain('the registry has no schema with the id 7')
    isKnown = true
    vi.advanceTimersByTime(1000)
    expect(await decode(codec, withId(7))).toEqual({ cents: 1 })
  })

  it('has one request in flight for an id, and 32 in all', async () => {
    const { asked, codec } = over(() => SCHEMA)
    const results = await Promise.allSettled(Array.from({ length: 200 }, (_, n) => decode(codec, withId(n % 100))))
    const failures = results.flatMap((result): unknown => (result.status === 'rejected' ? result.reason : []))
    expect([asked.length, failures.length]).toEqual([32, 200 - 64])
    expect(failures.every((error) => error instanceof CodecUnavailableError)).toBe(true)
  })

  it('under a flood of unknown ids keeps its schemas, and ends every wait', async () => {
    const { asked, codec } = over((id) => (id === 0 ? SCHEMA : undefined))
    await decode(codec, withId(0))
    async function waiting(): Promise<number> {
      let count = 0
      for (let id = 1; id <= 1500; id++) {
        await decode(codec, withId(id)).catch(
          (error: unknown) => (count += Number(error instanceof CodecUnavailableError)),
        )
      }
      vi.advanceTimersByTime(30_000)
      return count
    }
    expect([await waiting(), await waiting()]).toEqual([1000, 500])
    await decode(codec, withId(0))
    expect(asked.filter((id) => id === 0)).toHaveLength(1)
  })

  it('keeps the 1,000 schemas that it used last', async () => {
    const { asked, codec } = over(() => ({ ...SCHEMA, text: '"int"' }))
    for (const id of [...Array(1000).keys(), 0, 1000, 0, 1]) await refusalOf(decode(codec, withId(id)))
    expect(asked.slice(1000)).toEqual([1000, 1])
  })
})

describe('JSON', () => {
  it('is read and written without a registry', async () => {
    const codec = confluent(json(), { id: 1 })
    expect([await encode(codec, [1]), await decode(codec, '00000000095b315d')]).toEqual(['00000000015b315d', [1]])
  })
})

it('has the JSON form of its codec, and the layout of a registry', async () => {
  const { framed } = await setUp()
  const [before, after] = [avro('int'), avro('long')].map((codec) => framed(codec)) as [Codec, Codec]
  expect([after.fromJson?.('5'), after.toJson?.(5n)]).toEqual([5n, 5])
  expect(after.layout?.conflicts(before.layout?.definition, after.layout.definition)).toEqual([])
  expect(after.layout?.conflicts(after.layout.definition, before.layout?.definition)).toHaveLength(1)
})

it.each<[Codec, ConfluentOptions, string]>([
  [avro('int'), { registry: undefined }, 'registry: Protobuf and Avro need one'],
  [avro('int'), { subject: 's', id: 1 }, 'id: does not go with a subject'],
  [avro('int'), { register: true }, 'subject: is needed'],
  [avro('int'), { subject: 's', register: true, version: 1 }, 'register: does not go with a version'],
  [avro('int'), { subject: ':.test:s' }, "a context belongs in the registry's URL"],
  [avro('int'), { subject: '..' }, 'expected the name of a subject'],
  [json(), { subject: 's' }, 'needs a jsonSchema or a version'],
  [base64(), {}, 'must be protobuf(...), avro(...) or json()'],
])('refuses options that do not fit together: %#', async (codec, options, problem) => {
  const { framed } = await setUp()
  expect(() => framed(codec, options)).toThrow(problem)
})
