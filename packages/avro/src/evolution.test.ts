import { describe, expect, it } from 'vitest'
import { avro, type AvroSchema } from './codec.js'
import { context, record } from './schemas.fixture.js'

const enumOf = (symbols: string, more = {}) => ({ type: 'enum', name: 'E', symbols: symbols.split(' '), ...more })
const decimal = (precision: number, scale: number) => ({ type: 'bytes', logicalType: 'decimal', precision, scale })
const time = (unit: string) => ({ type: 'long', logicalType: `timestamp-${unit}` })
const withField = (field: object) => record({ a: 'int' }, 'R', field)

function readAs(writer: AvroSchema, reader: AvroSchema, payload: unknown): unknown {
  const schema = { text: JSON.stringify(writer), references: [] }
  const body = avro(writer).registryFormat.writer(schema)(payload, context) as Uint8Array
  return avro(reader).registryFormat.reader(schema)(body, context)
}

/** As `waybill contracts check` asks, with the definitions from a snapshot. */
function conflicts(writer: AvroSchema, reader: AvroSchema, via: 'registry' | 'bare'): string[] {
  const [written, read] = [avro(writer), avro(reader)].map(
    (codec) => (via === 'bare' ? codec : codec.registryFormat).layout,
  )
  const stored = (definition: unknown): unknown => JSON.parse(JSON.stringify(definition))
  return read?.conflicts(stored(written?.definition), stored(read.definition)) ?? expect.unreachable()
}

describe('through a registry', () => {
  const everything = record(
    { l: { type: 'array', items: ['null', enumOf('A')] }, m: { type: 'map', values: 'string' } },
    'S',
  )

  it.each<[string, AvroSchema, AvroSchema, unknown, unknown]>([
    [
      'a new field',
      record({ a: 'int' }),
      withField({ name: 'b', type: 'long', default: 7 }),
      { a: 1 },
      { a: 1, b: 7n },
    ],
    [
      'a dropped field',
      record({ s: everything, a: 'int' }),
      record({ a: 'int' }),
      { s: { l: ['A', null], m: { k: 'v' } }, a: 1 },
      { a: 1 },
    ],
    ['another order', record({ a: 'int', b: 'int' }), record({ b: 'int', a: 'int' }), { a: 1, b: 2 }, { a: 1, b: 2 }],
    [
      "a field's alias",
      record({ x: 'int' }),
      record({}, 'R', { name: 'a', aliases: ['x'], type: 'int' }),
      { x: 1 },
      { a: 1 },
    ],
    ["a record's alias", record({}, 'a.Old'), { ...record({}, 'a.New'), aliases: ['Old'] }, {}, {}],
    ['another namespace', record({}, 'a.R'), record({}, 'b.R'), {}, {}],
    ['a wider number', 'int', 'long', -1, -1n],
    ['text as bytes', 'string', 'bytes', 'a', Uint8Array.of(97)],
    ['a new null branch', 'int', ['null', 'int'], 1, 1],
    ['the exact branch', 'long', ['double', 'long'], 2n ** 53n + 1n, { long: 2n ** 53n + 1n }],
    ["an enum's default", enumOf('A B'), enumOf('C A', { default: 'C' }), 'B', 'C'],
    ['a longer decimal', decimal(4, 2), decimal(9, 2), '1.50', '1.50'],
    ['a new logical type', 'long', time('millis'), 5n, new Date(5)],
  ])('%s is resolved', (_, writer, reader, payload, expected) => {
    expect(readAs(writer, reader, payload)).toEqual(expected)
    expect(conflicts(writer, reader, 'registry')).toEqual([])
  })

  it.each<[AvroSchema, AvroSchema, unknown, string]>([
    [record({ a: 'int' }), withField({ name: 'b', type: 'int' }), { a: 1 }, 'is not written, and has no default'],
    [record({}, 'Paid'), record({}, 'Refunded'), {}, 'is written as Paid and read as Refunded'],
    ['long', 'int', 1n, 'is written as long and read as int'],
    [['null', 'int'], 'int', null, 'is written as null and read as int'],
    [enumOf('A B'), enumOf('A'), 'B', 'is written as B, which E lacks'],
    [decimal(4, 2), decimal(4, 3), '1.50', 'is written as decimal(4, 2) in bytes and read as decimal(4, 3)'],
    [decimal(4, 2), 'string', '0.49', 'is written as decimal(4, 2) in bytes and read as string'],
    ['bytes', decimal(4, 2), Uint8Array.of(1), 'is written as bytes and read as decimal'],
    [time('micros'), time('millis'), 1n, 'is written as timestamp-micros in long and read as timestamp-millis'],
    ['long', 'double', 2n ** 53n + 1n, 'double'],
    ['int', 'float', 2 ** 24 + 1, 'float'],
    ['bytes', 'string', Uint8Array.of(255), 'string'],
  ])('%j as %j is refused, and is a conflict', (writer, reader, payload, problem) => {
    expect(() => readAs(writer, reader, payload)).toThrow(problem)
    expect(conflicts(writer, reader, 'registry')).toEqual([expect.stringContaining(problem)])
  })

  it('a conflict in one branch or symbol leaves the others readable', () => {
    expect([readAs(['null', 'int'], 'int', 1), readAs(enumOf('A B'), enumOf('A'), 'A')]).toEqual([1, 'A'])
  })

  it('dropped fields and defaults count towards the size limit', () => {
    const list = (items: unknown) => record({ list: { type: 'array', items } })
    const read = (writer: object, reader: object) => () =>
      avro(reader).registryFormat.reader({ text: JSON.stringify(writer), references: [] })(
        Buffer.from('d00f00', 'hex'),
        { ...context, maxBytes: 2000 },
      )
    const padded = record({}, 'S', { name: 'pad', type: 'bytes', default: 'x'.repeat(100) })
    expect(read(list(record({}, 'S')), list(record({}, 'S')))).not.toThrow()
    expect(read(list(record({}, 'S')), list(padded))).toThrow('expands past the size limit')
    expect(read(list(record({ a: 'null', b: 'null' }, 'S')), record({}))).toThrow('expands past the size limit')
  })
})

describe('without a registry', () => {
  it.each<[AvroSchema, AvroSchema, string]>([
    [
      record({ a: 'int' }),
      withField({ name: 'b', type: 'int', default: 0 }),
      'field 2 of R is written as nothing and read as b',
    ],
    [withField({ name: 'b', type: 'int' }), record({ a: 'int' }), 'field 2 of R is written as b and read as nothing'],
    [record({ a: 'int', b: 'int' }), record({ b: 'int', a: 'int' }), 'field 1 of R is written as a and read as b'],
    [record({ a: 'int' }), record({ a: 'long' }), 'R.a is written as int and read as long'],
    [enumOf('A B'), enumOf('B A'), 'is written as A and read as B'],
    [enumOf('A B'), enumOf('A', { default: 'A' }), 'is written as B and read as no symbol'],
    [['null', 'int'], ['int', 'null'], 'is written as null and read as int'],
    [[record({}, 'A'), record({}, 'B')], [record({}, 'B'), record({}, 'A')], 'is written as A and read as B'],
    [decimal(4, 2), decimal(4, 3), 'decimal(4, 3)'],
    [{ type: 'array', items: time('micros') }, { type: 'array', items: time('millis') }, 'an item of the payload'],
  ])('%j as %j is a conflict', (writer, reader, problem) => {
    expect(conflicts(writer, reader, 'bare')[0]).toContain(problem)
  })

  it('a comment, a default, or a symbol at the end for the reader is no conflict', () => {
    const inner = { ...record({ self: ['null', 'Inner'] }, 'Inner'), namespace: '' }
    const field = { name: 'a', type: 'long' }
    const writer = record({ inner, again: '.Inner', e: enumOf('A') }, 'x.R', field)
    const reader = record({ inner, again: '.Inner', e: enumOf('A B') }, 'x.R', { ...field, doc: 'Cents', default: 1 })
    const text = JSON.stringify(reader).replace('"default":1', '"default":9223372036854775807')
    expect([
      conflicts(writer, text, 'bare'),
      conflicts(record({ inner, again: '.Inner', e: enumOf('A') }, 'x.R'), text, 'registry'),
    ]).toEqual([[], []])
  })
})
