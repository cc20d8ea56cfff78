import { create, fromBinary, toBinary, type DescMessage } from '@bufbuild/protobuf'
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire'
import { anyPack, timestampFromDate } from '@bufbuild/protobuf/wkt'
import type { StandardSchemaV1 } from '@standard-schema/spec'
import fc from 'fast-check'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { z } from 'zod'
import { protobuf } from './codec.js'
import { LegacySchema } from './fixtures/shop/legacy_pb.js'
import { MoneySchema } from './fixtures/shop/money_pb.js'
import { Order_State, OrderSchema, RefundSchema, type Order } from './fixtures/shop/order_pb.js'

const context = { contract: 'test', maxBytes: 1_000_000, contentType: 'application/json', headers: {} }
const codec = protobuf(OrderSchema)
const encode = (payload: unknown, desc: DescMessage = OrderSchema) =>
  protobuf(desc).encode(payload, context) as Uint8Array
const decode = (body: Uint8Array, desc: DescMessage = OrderSchema) => protobuf(desc).decode(body, context)
const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')

const FULL = create(OrderSchema, {
  id: '\ufeffé😀',
  total: { currency: 'EUR', cents: 2n ** 63n - 1n },
  lines: [{ sku: 'a', count: 2 ** 32 - 1 }, {}],
  state: Order_State.PAID,
  payment: { case: 'voucher', value: { cents: -(2n ** 63n) } },
  notes: { [-1]: 'a' },
  extras: Object.fromEntries([['__proto__', { sku: 'b' }]]),
  signature: Uint8Array.of(0, 255),
  weight: 1.5,
  floor: 0,
  deltas: [-1n, 2n ** 53n + 1n],
  serial: '18446744073709551615',
  placedAt: timestampFromDate(new Date('2026-01-31T12:00:00.5Z')),
  wait: { seconds: -1n, nanos: -5 },
  details: { a: [1, null, { b: 'c' }] },
  points: 0n,
  attachment: anyPack(MoneySchema, create(MoneySchema, { cents: 1n })),
  parent: { gift: true },
})

describe('a payload', () => {
  it('is written as the library writes it, and comes back whole', () => {
    const body = encode(FULL)
    expect(body).toEqual(toBinary(OrderSchema, FULL))
    expect(codec.schema['~standard'].validate(decode(body))).toEqual({ value: FULL })
  })

  it('has the generated type', () => {
    expectTypeOf<StandardSchemaV1.InferOutput<typeof codec.schema>>().toEqualTypeOf<Order>()
    expectTypeOf<{ total: { cents: 1n } }>().toExtend<StandardSchemaV1.InferInput<typeof codec.schema>>()
    expectTypeOf<{ total: { cents: 1 } }>().not.toExtend<StandardSchemaV1.InferInput<typeof codec.schema>>()
  })

  it('suits a strict zod schema', () => {
    const money = { currency: 'EUR', cents: 5n }
    const schema = z.strictObject({ currency: z.string(), cents: z.bigint() })
    expect(schema.parse(decode(encode(money, MoneySchema), MoneySchema))).toEqual(money)
  })

  it("passes on a newer sender's fields", () => {
    const body = hex('0a0161 f80107')
    expect(Buffer.from(encode(decode(body)))).toEqual(body)
  })

  it('takes a number that an open enum lacks from a sender, and sends none', () => {
    expect(codec.schema['~standard'].validate(decode(hex('2009')))).toMatchObject({ value: { state: 9 } })
    expect(() => encode({ state: 9 })).toThrow('payload.state: expected the number of a value of shop.Order.State')
  })

  it("keeps proto2's unset fields unset, and its groups", () => {
    const body = encode(create(LegacySchema, { id: 'a', box: { width: 7 } }), LegacySchema)
    expect(decode(body, LegacySchema)).toStrictEqual({ id: 'a', box: { width: 7 } })
    expect(() => encode({}, LegacySchema)).toThrow('payload.id: the required field is missing')
  })

  it.each<[object, string]>([
    [{ totl: {} }, 'payload.totl: shop.Order has no such field'],
    [{ placed_at: {} }, 'Write placedAt'],
    [{ card: 'x' }, "Write payment: { case: 'card', value }"],
    [{ lines: [{ sku: 'a', price: 1 }] }, 'payload.lines[0].price: shop.Order.Line has no such field'],
    [{ $typeName: 'shop.Order', total: { cents: 1n, extra: 1 } }, 'payload.total.extra'],
    [{ total: create(RefundSchema) }, 'payload.total: expected a shop.Money'],
    [{ total: { cents: 5 } }, 'payload.total.cents: expected a bigint'],
    [{ total: { cents: 2n ** 63n } }, 'expected a signed integer of 64 bits'],
    [{ total: null }, 'payload.total: expected an object'],
    [{ lines: [{ count: -1 }] }, 'expected an unsigned integer of 32 bits'],
    [{ floor: 1.5 }, 'expected a signed integer of 32 bits'],
    [{ floor: '1' }, 'expected a signed integer of 32 bits'],
    [{ weight: 16_777_217 }, 'a float of 32 bits cannot hold the number'],
    [{ weight: 1e39 }, 'a float of 32 bits cannot hold the number'],
    [{ serial: '18446744073709551616' }, 'expected an unsigned integer of 64 bits'],
    [{ serial: '0x10' }, 'expected an integer as a string'],
    [{ id: '\ud800' }, 'not valid Unicode'],
    [{ gift: 1 }, 'expected a boolean'],
    [{ signature: 'AA==' }, 'expected a Uint8Array'],
    [{ state: 'STATE_PAID' }, 'expected the number of a value'],
    [{ payment: { case: 'cash', value: 'x' } }, 'case is one of card, voucher'],
    [{ payment: { value: 'x' } }, 'case is one of card, voucher'],
    [{ payment: { case: 'card' } }, 'payload.payment.value: expected a string'],
    [{ notes: { '01': 'a' } }, 'expected a key of the type int32'],
    [{ notes: { 2147483648: 'a' } }, 'expected a signed integer of 32 bits'],
    [{ notes: new Map([[1, 'a']]) }, 'payload.notes: expected an object'],
    [{ placedAt: new Date(0) }, 'payload.placedAt: expected an object'],
    [{ placedAt: { seconds: 1_769_860_800_000n } }, 'years 1 to 9999'],
    [{ wait: { seconds: 1n, nanos: -1 } }, 'of the same sign'],
    [{ details: { a: 1n } }, 'payload.details.a: expected JSON'],
    [{ details: { a: [new Date(0)] } }, 'payload.details.a[0]'],
    [{ points: { value: 1n } }, 'payload.points: expected a bigint'],
    [{ $unknown: [{ no: 1, wireType: 2, data: hex('0161') }] }, 'the field is not unknown'],
  ])('%o is refused', (payload, problem) => {
    expect(() => encode(payload)).toThrow(problem)
    expect(codec.schema['~standard'].validate(payload)).toHaveProperty('issues')
  })

  it('may have a float with digits that a float keeps', () => {
    expect(decode(encode({ weight: 0.1 }))).toMatchObject({ weight: Math.fround(0.1) })
  })

  it('is refused by its sender if receivers would refuse its expansion', () => {
    expect(() => encode({ parts: Array<object>(50_000).fill({}) })).toThrow('expands past the size limit')
  })
})

describe('a body', () => {
  it.each([
    ['0a05 61', 'it is cut short'],
    ['0a ffffffff0f', 'it is cut short'],
    ['0a0161 00', 'illegal tag'],
    ['0a0161 08', 'shop.Order.id has the wire type Varint, not LengthDelimited'],
    ['1202 0a03 616263', 'it is cut short'],
    ['6201 80 01', 'it is cut short'],
    ['0a01 ff', 'shop.Order.id is not UTF-8'],
    ['58 8080808010', 'shop.Order.floor does not fit in 32 bits'],
    ['1a06 10 8080808010', 'shop.Order.Line.count does not fit in 32 bits'],
    ['a001 02', 'shop.Order.gift is neither true nor false'],
    ['3a02 0a00', 'a key of shop.Order.notes has the wire type LengthDelimited'],
    ['7206 10 8094ebdc03', 'nanos from 0 to 999999999'],
    [Buffer.from('{"id":"a"}').toString('hex'), 'not a valid shop.Order'],
  ])('%s is refused', (body, problem) => {
    expect(() => decode(hex(body))).toThrow(problem)
  })

  it('is refused if a closed enum lacks its value, or a required field is missing', () => {
    expect(() => decode(hex('0a0161 1803'), LegacySchema)).toThrow('is 3, which the closed enum shop.Legacy.Size lacks')
    expect(() => decode(hex('1001'), LegacySchema)).toThrow('payload.id: the required field is missing')
  })

  it('is refused if it nests too deep, in messages or in unknown groups', () => {
    let body = new Uint8Array()
    for (let depth = 0; depth < 1000; depth++) {
      body = new BinaryWriter().tag(19, WireType.LengthDelimited).bytes(body).finish()
    }
    expect(() => decode(body)).toThrow('nest deeper than 64 levels')
    expect(() => decode(hex('fb01'.repeat(100_000)))).toThrow('nest deeper than 64 levels')
  })

  it('is refused if its empty messages or unknown fields expand past the size limit', () => {
    expect(() => decode(hex('aa0100'.repeat(50_000)))).toThrow('expands past the size limit')
    expect(() => decode(hex('f80100'.repeat(300_000)))).toThrow('expands past the size limit')
  })

  it('that is damaged is either refused, or read as the library reads it', () => {
    const whole = toBinary(OrderSchema, FULL)
    let read = 0
    fc.assert(
      fc.property(fc.nat(whole.length - 1), fc.nat(255), (index, byte) => {
        const body = whole.with(index, byte)
        let payload: unknown
        try {
          payload = codec.decode(body, context)
        } catch (error) {
          return void expect(String(error)).toMatch(/not a valid shop.Order|payload\./)
        }
        read++
        expect(codec.schema['~standard'].validate(payload)).toEqual({ value: fromBinary(OrderSchema, body) })
      }),
      { seed: 1, numRuns: 300 },
    )
    expect(read).toBeGreaterThan(50)
  })
})

describe('the JSON form', () => {
  it("is Protobuf's canonical one, and gives the payload again", () => {
    const json: unknown = JSON.parse(JSON.stringify(codec.toJson?.(decode(encode(FULL)))))
    expect(json).toMatchObject({
      total: { cents: '9223372036854775807' },
      state: 'STATE_PAID',
      signature: 'AP8=',
      placedAt: '2026-01-31T12:00:00.500Z',
      attachment: { '@type': 'type.googleapis.com/shop.Money', cents: '1' },
    })
    expect(encode(codec.fromJson?.(json))).toEqual(encode(FULL))
  })

  it('shows an Any of a type from elsewhere once that is named', () => {
    const payload = { attachment: anyPack(LegacySchema, create(LegacySchema, { id: 'a' })) }
    expect(() => codec.toJson?.(payload)).toThrow('shop.Legacy')
    const json = protobuf(OrderSchema, { anyTypes: [LegacySchema] }).toJson?.(payload)
    expect(json).toMatchObject({ attachment: { id: 'a' } })
  })

  it('refuses an unknown key, and a number that may have lost digits', () => {
    expect(() => codec.fromJson?.({ totl: {} })).toThrow('totl')
    expect(() => codec.fromJson?.({ total: { cents: 1234567890123456800 } })).toThrow('must be written as a string')
    expect(() => codec.fromJson?.({ serial: 1234567890123456800 })).toThrow('must be written as a string')
    expect(codec.fromJson?.({ details: { mass: 1e30 } })).toMatchObject({ details: { mass: 1e30 } })
  })
})

it('says what to pass in place of a message or a class', () => {
  expect(() => protobuf(create(OrderSchema) as never)).toThrow('expected the descriptor of a message')
})
