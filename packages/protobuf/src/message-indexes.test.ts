import { expect, it } from 'vitest'
import { indexesOf, nameAt, outlineOf, readIndexes, writeIndexes } from './message-indexes.js'

const file = outlineOf(`
  syntax = "proto3"; // message Comment {
  package a.b;
  /* message Block { */
  option (note) = { message Option { } text: "message Text { \\" }" };
  enum Kind { message = 0; }
  message First { string message = 1; oneof choice { string package = 2; } }
  service Shop { rpc Get (First) returns (First) {} }
  message Second {
    message Inner { message Deep {} }
    message Other {}
  }
  message Short { map<string, string> tags = 1; message AfterMap {} }
  message Spelled { message TagsEntry { option map_entry = true; } message AfterMap {} }
`)

it.each([
  ['a.b.First', [0]],
  ['a.b.Second.Other', [1, 1]],
  ['a.b.Second.Inner.Deep', [1, 0, 0]],
  ['a.b.Short.AfterMap', [2, 0]],
  ['a.b.Spelled.AfterMap', [3, 1]],
])('%s is at %j', (name, indexes) => {
  expect([indexesOf(file, name), nameAt(file, indexes)]).toEqual([indexes, name])
})

it('finds a message for a producer that counts the entries of maps otherwise', () => {
  expect([nameAt(file, [2, 1]), nameAt(file, [3, 0])]).toEqual(['a.b.Short.AfterMap', 'a.b.Spelled.AfterMap'])
})

it('finds nothing that the file lacks', () => {
  expect([nameAt(file, [4]), nameAt(file, [0, 0]), indexesOf(file, 'First')]).toEqual([undefined, undefined, undefined])
})

it.each([
  [[0], '00'],
  [[1], '0202'],
  [[0, 0], '040000'],
  [[1, 64], '04028001'],
])('%j is %s', (indexes, hex) => {
  expect(Buffer.from(writeIndexes(indexes)).toString('hex')).toBe(hex)
  expect(readIndexes(Buffer.from(`${hex}ff`, 'hex'))).toEqual({ indexes, rest: Buffer.of(255) })
})

it.each(['', '01', '0402', '0201', 'feffffff0f'])('refuses the indexes "%s"', (hex) => {
  expect(() => readIndexes(Buffer.from(hex, 'hex'))).toThrow('the message indexes')
})
