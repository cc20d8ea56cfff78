/** Waybill's bytes against those of Confluent's own serializers. The registry is a stand-in. */
import { create, type DescMessage } from '@bufbuild/protobuf'
import { describe, expect, it } from 'vitest'
import { command, json, type Codec } from 'waybill'
import { avro } from 'waybill/avro'
import { confluent, schemaRegistry } from 'waybill/confluent'
import { protobuf } from 'waybill/protobuf'
import { z } from 'zod'
import { standInRegistry } from '../../packages/confluent/src/stand-in.fixture.js'
import { LegacySchema } from '../../packages/protobuf/src/fixtures/shop/legacy_pb.js'
import * as shop from '../../packages/protobuf/src/fixtures/shop/order_pb.js'
import { deadLettersOf, Fixture, problemsOf } from '../support/fixture.js'
import { CHARGE, MONEY, NOTE, otherParty } from './other-party.js'

const context = { contract: 'test', maxBytes: 1_000_000, contentType: 'application/json', headers: {} }
const encode = async (codec: Codec, payload: unknown) => Buffer.from(await codec.encode(payload, context))
const charge = avro(CHARGE, { references: [MONEY] })
const OURS = { id: 'é', amount: { cents: -5n }, note: 'a', at: new Date(1_769_860_800_000) }
const THEIRS = { ...OURS, amount: { cents: -5 }, at: OURS.at.getTime() }

async function setUp() {
  const standIn = await standInRegistry()
  return { standIn, them: otherParty(standIn.url), registry: schemaRegistry({ url: standIn.url }) }
}

describe.each(['Confluent', 'Waybill'])('with the schema that %s registered', (first) => {
  const register = first === 'Waybill'

  it.each<[string, DescMessage, Record<string, unknown>]>([
    [
      'with an import',
      shop.OrderSchema,
      { total: { cents: 2n ** 63n - 1n }, notes: { 1: 'a' }, placedAt: { seconds: 5n } },
    ],
    ['that is not the first', shop.RefundSchema, { orderId: 'a' }],
    ['that is nested', shop.Refund_ReasonSchema, { text: 'a' }],
    ['that is empty', shop.Order_LineSchema, {}],
  ])('a Protobuf message %s has the same bytes, and each side reads them', async (_, type, payload) => {
    const { them, registry } = await setUp()
    const [inner, message] = [protobuf(type), create(type, payload)]
    const codec = confluent(inner, { registry, subject: 't-value', register })
    if (register) await encode(codec, payload)
    const theirs = await them.serializer('protobuf', { autoRegisterSchemas: !register }).serialize('t', message)
    const ours = await encode(codec, payload)
    expect(ours).toEqual(theirs)
    expect(await them.deserializer('protobuf').deserialize('t', ours)).toEqual(message)
    expect(inner.schema['~standard'].validate(await codec.decode(theirs, context))).toEqual({ value: message })
  })

  it('an Avro record with a reference has the same bytes, and each side reads them', async () => {
    const { them, registry } = await setUp()
    const codec = confluent(charge, { registry, subject: 't-value', register })
    if (!register) await them.registerCharge('t')
    const ours = await encode(codec, OURS)
    const theirs = await them.serializer('avro').serialize('t', THEIRS)
    expect(ours).toEqual(theirs)
    expect(await them.deserializer('avro').deserialize('t', ours)).toEqual(THEIRS)
    expect(await codec.decode(theirs, context)).toEqual(OURS)
  })

  it('JSON has the same bytes, and each side reads them', async () => {
    const { them, registry } = await setUp()
    const codec = confluent(json(), { registry, subject: 't-value', jsonSchema: NOTE, register })
    if (!register) await them.registerNote('t')
    const ours = await encode(codec, { text: 'é😀' })
    const theirs = await them.serializer('json').serialize('t', { text: 'é😀' })
    expect(ours).toEqual(theirs)
    expect(await them.deserializer('json').deserialize('t', ours)).toEqual({ text: 'é😀' })
    expect(await codec.decode(theirs, context)).toEqual({ text: 'é😀' })
  })
})

it('a payload of Avro that is only bytes has no length, as with Confluent', async () => {
  const { them, registry } = await setUp()
  const [codec, bytes] = [
    confluent(avro('bytes'), { registry, subject: 't-value', register: true }),
    Buffer.alloc(200, 255),
  ]
  const ours = await encode(codec, bytes)
  expect(ours).toEqual(await them.serializer('avro').serialize('t', bytes))
  expect(await codec.decode(ours, context)).toEqual(new Uint8Array(bytes))
})

describe('on a bus', () => {
  const raw: Codec = {
    contentType: 'application/octet-stream',
    encode: (bytes) => bytes as Buffer,
    decode: (body) => body,
  }
  const Raw = command('job', { schema: z.instanceof(Uint8Array), codec: raw })

  /** A bus that handles `job`, and another on which to send it any bytes. */
  async function handling(schema: Parameters<typeof command>[1]['schema'], codec: Codec) {
    const fixture = new Fixture()
    const [bus, other] = [fixture.bus(), fixture.bus()]
    const Job = command('job', { schema, codec })
    const handled: [unknown, number][] = []
    bus.handle(Job, { delivery: 'at-least-once' }, (payload, { attempt }) => void handled.push([payload, attempt]))
    await Promise.all([bus.start(), other.start()])
    return { bus, Job, handled, sendBytes: (bytes: Uint8Array) => other.send(Raw, new Uint8Array(bytes)) }
  }

  it('a proto2 message can be sent, though it inherits its defaults', async () => {
    const codec = protobuf(LegacySchema)
    const { bus, Job, handled } = await handling(codec.schema, codec)
    await bus.send(Job, create(LegacySchema, { id: 'a' }))
    await expect.poll(() => handled).toEqual([[create(LegacySchema, { id: 'a' }), 1]])
  })

  it("a message waits out a registry's outage with no attempt used, and is read with a newer schema", async () => {
    const { standIn, them, registry } = await setUp()
    await them.registerCharge('t')
    const body = await them.serializer('avro').serialize('t', THEIRS)
    const fields = [...CHARGE.fields.slice(0, 2), { name: 'fee', type: 'long', default: 1 }]
    const newer = avro({ ...CHARGE, fields }, { references: [MONEY] })
    const { bus, handled, sendBytes } = await handling(newer.schema, confluent(newer, { registry }))
    standIn.fault = (response) => response.writeHead(503).end()
    await sendBytes(body)
    await expect.poll(() => problemsOf(bus)).toContain('HTTP 503')
    standIn.fault = undefined
    await expect.poll(() => handled).toEqual([[{ id: 'é', amount: { cents: -5n }, fee: 1n }, 1]])
  })

  it('a body with an unknown id is a dead letter with its bytes and the cause', async () => {
    const { registry } = await setUp()
    const { bus, Job, sendBytes } = await handling(charge.schema, confluent(charge, { registry, unknownIdWaitMs: 0 }))
    await sendBytes(Buffer.of(0, 0, 0, 0, 9, 255))
    const letters = async () =>
      (await deadLettersOf(bus, Job)).map(({ reason, error, body }) => [reason, error, [...body]])
    await expect
      .poll(letters)
      .toEqual([
        ['malformed-body', expect.stringContaining('the registry has no schema with the id 9'), [0, 0, 0, 0, 9, 255]],
      ])
  })

  it('framed JSON keeps the digits of a long number', async () => {
    const { handled, sendBytes } = await handling(z.object({ n: z.coerce.bigint() }), confluent(json()))
    await sendBytes(Buffer.from('\0\0\0\0\x01{"n":1234567890123456800}'))
    await expect.poll(() => handled).toEqual([[{ n: 1234567890123456800n }, 1]])
  })

  it("a codec's own schema gives the handler whole messages, and refuses a key that the type lacks", async () => {
    const codec = protobuf(shop.OrderSchema)
    const { bus, Job, handled } = await handling(codec.schema, codec)
    const init = {
      payment: { case: 'card', value: 'a' },
      signature: Uint8Array.of(1),
      floor: 0,
      details: { a: null },
    } as const
    const message = create(shop.OrderSchema, { ...init, lines: [{}] })
    await bus.send(Job, { ...init, lines: [{}] })
    await bus.send(Job, message)
    await expect
      .poll(() => handled)
      .toEqual([
        [message, 1],
        [message, 1],
      ])
    await expect(bus.send(Job, { totl: {} })).rejects.toMatchObject({ code: 'INVALID_PAYLOAD' })
  })

  it('a zod schema works beside a codec, which refuses a key that only the schema has', async () => {
    const amount = z.strictObject({ cents: z.bigint().negative() })
    const schema = z.object({ id: z.string().default('a'), amount, at: z.date(), tip: z.int().optional() })
    const { bus, Job, handled } = await handling(schema, charge)
    await bus.send(Job, { amount: OURS.amount, at: OURS.at, dropped: true })
    await expect.poll(() => handled).toEqual([[{ id: 'a', amount: OURS.amount, at: OURS.at }, 1]])
    await expect(bus.send(Job, { ...OURS, tip: 1 })).rejects.toThrow('payload.tip: shop.Charge has no such field')
  })
})
