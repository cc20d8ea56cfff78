import avsc from 'avsc'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { avro, type AvroSchema } from './codec.js'
import { context, record } from './schemas.fixture.js'

const encode = (schema: AvroSchema, payload: unknown) =>
  Buffer.from(avro(schema).encode(payload, context) as Uint8Array)
const decode = (schema: AvroSchema, hex: string, maxBytes = context.maxBytes) =>
  avro(schema).decode(Buffer.from(hex.replaceAll(' ', ''), 'hex'), { ...context, maxBytes })

const logical = (type: string, logicalType: string) => ({ type, logicalType })
const array = (items: unknown) => ({ type: 'array', items })
const DECIMAL = { ...logical('bytes', 'decimal'), precision: 6, scale: 2 }
const FIXED = { type: 'fixed', name: 'Two', size: 2 }
const ENUM = { type: 'enum', name: 'State', symbols: ['OPEN', 'PAID'] }
const LIST = record({ next: ['null', 'R'] })
const UUID = '123e4567-e89b-12d3-a456-426614174000'

describe('a payload', () => {
  it.each<[AvroSchema, unknown, string, unknown]>([
    ['long', 2n ** 63n - 1n, 'feffffffffffffffff01', '9223372036854775807'],
    ['long', -(2n ** 63n), 'ffffffffffffffffff01', '-9223372036854775808'],
    ['long', 2n ** 53n + 1n, '8280808080808020', '9007199254740993'],
    ['long', -64n, '7f', -64],
    ['int', -(2 ** 31), 'ffffffff0f', -(2 ** 31)],
    ['double', -Infinity, '000000000000f0ff', '-Infinity'],
    ['float', 1.5, '0000c03f', 1.5],
    ['string', '\ufeff😀', '0eefbbbff09f9880', '\ufeff😀'],
    ['bytes', Uint8Array.of(0, 255), '0400ff', 'AP8='],
    [FIXED, Uint8Array.of(0, 255), '00ff', 'AP8='],
    [ENUM, 'PAID', '02', 'PAID'],
    [['null', 'long'], 1n, '0202', 1],
    [['string', 'null'], null, '02', null],
    [['null', 'string', 'long'], { long: 1n }, '0402', { long: 1 }],
    [DECIMAL, '-1.29', '04ff7f', '-1.29'],
    [DECIMAL, '1.28', '040080', '1.28'],
    [DECIMAL, '-1.28', '0280', '-1.28'],
    [DECIMAL, '0.00', '0200', '0.00'],
    [{ ...FIXED, logicalType: 'decimal', precision: 4 }, '-1', 'ffff', '-1'],
    [{ ...FIXED, logicalType: 'decimal', precision: 5 }, Uint8Array.of(0, 1), '0001', 'AAE='],
    [logical('long', 'timestamp-millis'), new Date(-1), '01', '1969-12-31T23:59:59.999Z'],
    [logical('long', 'timestamp-micros'), 1n, '02', 1],
    [logical('int', 'date'), '1969-12-31', '01', '1969-12-31'],
    [logical('int', 'unheard-of'), 1, '02', 1],
    [logical('string', 'uuid'), UUID, `48${Buffer.from(UUID).toString('hex')}`, UUID],
    [LIST, { next: { next: null } }, '0200', { next: { next: null } }],
  ])('of %j has its bytes and its JSON form: %o', (schema, payload, hex, json) => {
    const codec = avro(schema)
    expect(encode(schema, payload).toString('hex')).toBe(hex)
    expect(decode(schema, hex)).toStrictEqual(payload)
    expect(codec.schema['~standard'].validate(payload)).toStrictEqual({ value: payload })
    expect(codec.toJson?.(payload)).toStrictEqual(json)
    expect(codec.fromJson?.(json)).toStrictEqual(payload)
  })

  it.each<[AvroSchema, unknown, string]>([
    [record({ a: 'int' }), { a: 1, b: 2 }, 'payload.b: R has no such field'],
    [record({ a: array(record({}, 'S')) }), { a: [{ b: 1 }] }, 'payload.a[0].b: S has no such field'],
    [record({ a: ['null', 'int'] }), {}, 'payload.a: it is missing, and has no default'],
    [record({ toString: 'string' }), {}, 'payload.toString: it is missing'],
    ['long', 1, 'expected a bigint'],
    ['long', 2n ** 63n, 'integer of 64 bits'],
    ['int', 2 ** 31, 'integer of 32 bits'],
    ['float', 16_777_217, 'a float of 32 bits cannot hold the number'],
    ['string', '\udc00', 'not valid Unicode'],
    ['bytes', 'ab', 'expected a Uint8Array'],
    [FIXED, Uint8Array.of(1), 'expected 2 bytes'],
    [ENUM, 'constructor', 'expected a symbol of State'],
    [{ type: 'map', values: 'int' }, new Map([['a', 1]]), 'expected an object'],
    [['string', 'int'], 'a', "expected { 'string': ... } or { 'int': ... }"],
    [['string', 'int'], { string: 'a', int: 1 }, "expected { 'string': ... }"],
    [['string'], null, 'expected string'],
    [DECIMAL, '1.234', 'up to 4 digits before the point and 2 after'],
    [DECIMAL, '10000', 'up to 4 digits before the point'],
    [DECIMAL, 1.5, 'expected a decimal as a string'],
    [logical('long', 'timestamp-millis'), new Date(NaN), 'expected a valid Date'],
    [logical('int', 'date'), '2026-02-30', 'expected a date'],
    [logical('int', 'time-millis'), 86_400_000, 'expected a time of day'],
    [logical('string', 'uuid'), 'a', 'expected a UUID'],
  ])('that %j cannot hold is refused: %o', (schema, payload, problem) => {
    expect(() => encode(schema, payload)).toThrow(problem)
    expect(avro(schema).schema['~standard'].validate(payload)).toHaveProperty('issues')
  })

  it.each<[AvroSchema, unknown]>([
    ['long', 2 ** 53],
    ['long', ''],
    ['bytes', 'not base64'],
    [logical('long', 'timestamp-millis'), '2026-01-31T12:00:00'],
    [logical('long', 'timestamp-millis'), '2026-02-30T12:00:00Z'],
    [logical('long', 'timestamp-millis'), '2026-01-31T12:00:00.0001Z'],
  ])('of %j is not made of the JSON %j', (schema, json) => {
    expect(() => avro(schema).fromJson?.(json)).toThrow('payload: expected')
  })

  it('gets its defaults with all their digits, from any branch of a union', () => {
    const schema = `{ "type": "record", "name": "R", "fields": [
      { "name": "limit", "type": "long", "default": 9223372036854775807 },
      { "name": "note", "type": ["string", "null"], "default": null },
      { "name": "either", "type": ["int", "string"], "default": "a" },
      { "name": "fee", "type": ${JSON.stringify(DECIMAL)}, "default": "\\u00ff" } ] }`
    const filled = { limit: 2n ** 63n - 1n, note: null, either: { string: 'a' }, fee: '-0.01' }
    expect(decode(schema, encode(schema, {}).toString('hex'))).toEqual(filled)
    expect([avro(schema).fromJson?.({}), avro(schema).schema['~standard'].validate({})]).toEqual([
      filled,
      { value: filled },
    ])
    expect(() => avro(JSON.parse(schema) as object)).toThrow('Give the schema as text')
  })

  it('keeps a key named __proto__ as data', () => {
    const schema = { type: 'map', values: record(JSON.parse('{"__proto__":"int"}') as Record<string, unknown>) }
    const text = '{"__proto__":{"__proto__":1}}'
    expect(JSON.stringify(decode(schema, encode(schema, JSON.parse(text)).toString('hex')))).toBe(text)
  })

  it('has the same bytes as with avsc alone, and no shorter or longer body is taken for it', () => {
    const map = { type: 'map', values: 'double' }
    const schema = record({ a: 'int', b: 'long', c: array(['null', 'string']), d: map, e: 'boolean', f: ENUM })
    const [codec, type] = [avro(schema), avsc.Type.forSchema(schema as avsc.Schema)]
    const values = fc.record({
      a: fc.integer(),
      b: fc.integer({ min: -(2 ** 52), max: 2 ** 52 }),
      c: fc.array(fc.option(fc.string({ unit: 'grapheme' }))),
      d: fc.dictionary(fc.string(), fc.double()),
      e: fc.boolean(),
      f: fc.constantFrom('OPEN', 'PAID'),
    })
    fc.assert(
      fc.property(values, fc.nat(), (value, cut) => {
        const [payload, body] = [{ ...value, b: BigInt(value.b) }, type.toBuffer(value)]
        expect(codec.encode(payload, context)).toEqual(body)
        expect(codec.decode(body, context)).toEqual(payload)
        expect(() => codec.decode(body.subarray(0, cut % body.length), context)).toThrow('cut short')
        expect(() => codec.decode(Buffer.concat([body, Buffer.of(0)]), context)).toThrow('follow the end')
      }),
      { seed: 1 },
    )
  })

  it('is refused by its sender if receivers would refuse its expansion', () => {
    expect(() => avro(array('null')).encode(Array(101).fill(null), { ...context, maxBytes: 100 })).toThrow('expands')
  })
})

describe('a body', () => {
  const TRILLION = '808080808040'

  it.each<[AvroSchema, string, string]>([
    [array('null'), TRILLION, 'expands past the size limit'],
    [array(record({})), TRILLION, 'expands past the size limit'],
    [array({ ...FIXED, size: 0 }), TRILLION, 'expands past the size limit'],
    [array(array('null')), `${TRILLION} ${'c80100'.repeat(200)}`, 'expands past the size limit'],
    [array('int'), TRILLION, 'payload[0]: the body is cut short'],
    [{ type: 'map', values: 'null' }, TRILLION, 'cut short'],
    ['bytes', TRILLION, 'cut short'],
    ['string', '01', 'a length is negative'],
    ['string', '02ff', 'not UTF-8'],
    ['int', '8080808010', 'does not fit in 32 bits'],
    ['long', 'ffffffffffffffffff02', 'does not fit in 64 bits'],
    ['boolean', '02', 'neither true nor false'],
    [ENUM, '04', 'State has no such symbol'],
    [['null', 'int'], '01', 'no such branch'],
    [array('int'), '01 04 02 00', 'does not have the size'],
    [DECIMAL, '060f4240', 'more than 6 digits'],
    [DECIMAL, '00', 'has no bytes'],
    [logical('long', 'timestamp-millis'), 'feffffffffffffffff01', 'beyond the range of a Date'],
  ])('of %j is refused: %s', (schema, hex, problem) => {
    expect(() => decode(schema, hex, 10_000)).toThrow(problem)
  })

  it('is refused if it nests too deep', () => {
    expect(() => decode(LIST, '02'.repeat(100_000))).toThrow('nests deeper than 64 levels')
    expect(() => decode(record({ self: 'R' }), '')).toThrow('nests deeper than 64 levels')
  })

  it('expands only so far on a broker without a size limit', () => {
    expect(() => decode(array('null'), TRILLION, Infinity)).toThrow('expands past the size limit')
  })

  it('may have several blocks, with and without a size', () => {
    expect(decode(array('int'), '03 04 0204  02 06  00')).toEqual([1, 2, 3])
  })
})

describe('a schema', () => {
  it('may use the types of its references, and may be a Type of avsc', () => {
    const codec = avro(record({ state: { type: 'State' } }), { references: [avsc.Type.forSchema(ENUM as avsc.Schema)] })
    expect(codec.decode(Buffer.of(2), context)).toEqual({ state: 'PAID' })
  })

  it.each<[unknown, string]>([
    [record({ a: 'Missing' }), 'undefined type name: Missing'],
    [{ type: 'record', fields: [] }, 'missing name'],
    [
      { type: 'record', name: 'R', fields: [{ name: 'a', type: 'int', default: 'x' }] },
      'the default of R.a is invalid',
    ],
    [{ type: 'record', name: 'R', fields: [{ name: 'a', type: 'R', default: {} }] }, 'the default of R.a is invalid'],
    [{ ...DECIMAL, precision: 1e9 }, 'up to 1000 digits'],
    ['{ "type"', 'Invalid Avro schema'],
    [undefined, 'expected the text or JSON'],
  ])('%j is refused', (schema, problem) => {
    expect(() => avro(schema as AvroSchema)).toThrow(problem)
  })
})
