import { clone, createFileRegistry, type DescMessage } from '@bufbuild/protobuf'
import {
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
  FileDescriptorProtoSchema,
  type DescriptorProto,
  type FieldDescriptorProto,
} from '@bufbuild/protobuf/wkt'
import { expect, it } from 'vitest'
import { LegacySchema } from './fixtures/shop/legacy_pb.js'
import { MoneySchema } from './fixtures/shop/money_pb.js'
import { OrderSchema } from './fixtures/shop/order_pb.js'
import { layoutOf } from './layout.js'

type Edit = (message: DescriptorProto) => unknown

/** The conflicts of an old writer with a new reader, and of a new writer with an old reader. */
function conflicts(old: DescMessage, edit: Edit, named = false): [string[], string[]] {
  const proto = clone(FileDescriptorProtoSchema, old.file.proto)
  edit(proto.messageType[0] ?? expect.unreachable())
  const files = createFileRegistry(proto, (name) => old.file.dependencies.find((file) => file.proto.name === name))
  const next = files.getFile(proto.name)?.messages[0] ?? expect.unreachable()
  const layout = layoutOf(next, { named })
  const [before, after] = [layoutOf(old, { named }), layout].map(({ definition }): unknown =>
    JSON.parse(JSON.stringify(definition)),
  )
  return [layout.conflicts(before, after), layout.conflicts(after, before)]
}

function field(name: string, change: Partial<FieldDescriptorProto>): Edit {
  return (message) => Object.assign(message.field.find((each) => each.name === name) ?? expect.unreachable(), change)
}

const without: (name: string) => Edit = (name) => (message) =>
  (message.field = message.field.filter((each) => each.name !== name))

it.each<[string, DescMessage, Edit]>([
  ['no change', OrderSchema, () => undefined],
  ['a field more or less', OrderSchema, without('gift')],
  ['a renamed field', OrderSchema, field('id', { name: 'order_id' })],
  ['a renamed message', MoneySchema, (message) => (message.name = 'Amount')],
  ['a value more or less in an open enum', OrderSchema, (message) => message.enumType[0]?.value.pop()],
])('%s is no conflict', (_, old, edit) => {
  expect(conflicts(old, edit)).toEqual([[], []])
})

it.each<[string, DescMessage, Edit, string?, string?]>([
  [
    'a new number',
    OrderSchema,
    field('id', { number: 99 }),
    'Order.id is written as field 1 and read as field 99',
    '99',
  ],
  ['a new type', MoneySchema, field('cents', { type: Type.SINT64 }), 'written as int64 and read as sint64', 'sint64'],
  ['a wider type', OrderSchema, field('floor', { type: Type.INT64 }), undefined, 'written as int64 and read as int32'],
  ['a list', MoneySchema, field('cents', { label: Label.REPEATED }), undefined, 'written as repeated int64'],
  [
    'another message',
    OrderSchema,
    field('total', { typeName: '.shop.Order.Line' }),
    'a shop.Money is read as a shop.Order.Line',
    'read as a shop.Money',
  ],
  ['a move into a oneof', OrderSchema, field('gift', { oneofIndex: 0 }), 'beside gift, and is read in one oneof'],
  ['a required field less', LegacySchema, without('id'), undefined, 'Legacy.id is required, and may not be written'],
  ['a new default', LegacySchema, field('count', { defaultValue: '6' }), 'default 5 when written and 6', 'default 6'],
  ['a value less in a closed enum', LegacySchema, (m) => m.enumType[0]?.value.pop(), 'LARGE may be written'],
  [
    'a new number in an enum',
    OrderSchema,
    (message) => Object.assign(message.enumType[0]?.value[1] ?? {}, { number: 2 }),
    'STATE_PAID is written as 1 and read as 2',
    'STATE_PAID is written as 2 and read as 1',
  ],
])('%s is a conflict in the directions that it breaks', (_, old, edit, forNewReader, forOldReader) => {
  const expected = [forNewReader, forOldReader].map((text): unknown => (text ? expect.stringContaining(text) : ''))
  expect(conflicts(old, edit).map((list) => list.join('\n'))).toEqual(expected)
})

it('a renamed message is a conflict through a registry', () => {
  const [forNewReader] = conflicts(MoneySchema, (message) => (message.name = 'Amount'), true)
  expect(forNewReader).toEqual(['the message is written as shop.Money and read as shop.Amount'])
})
