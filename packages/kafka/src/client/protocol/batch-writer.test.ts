import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitBatches } from './batch-reader.js'
import { encodeBatch, sizeOf } from './batch-writer.js'
import { recordsOf } from './batch.fixture.js'

const text = fc.oneof(
  fc.string({ maxLength: 200, size: 'max' }),
  fc.string({ unit: 'binary', maxLength: 80, size: 'max' }),
)
const bytes = fc.option(fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array)))
const headers = fc.dictionary(
  text.filter((name) => name !== '__proto__'),
  text,
  { maxKeys: 3, noNullPrototype: true },
)
const records = fc.array(fc.record({ key: fc.oneof(text, bytes), value: bytes, headers }), { minLength: 1 })

test('records are read back as they were written, within the size that was reckoned', () => {
  const createdAt = Date.UTC(2030, 0)
  const property = fc.property(records, fc.boolean(), (records, gzip) => {
    const log = encodeBatch(records, createdAt, gzip)
    expect(splitBatches({ log, aborted: [] }).flatMap(recordsOf)).toEqual(
      records.map(({ key, ...rest }, offset) => ({
        ...rest,
        key: key === null ? null : Buffer.from(key),
        offset,
        createdAt,
        writtenAt: createdAt,
      })),
    )
    if (!gzip) expect(log.length).toBeLessThanOrEqual(records.reduce((bytes, record) => bytes + sizeOf(record), 0))
  })
  fc.assert(property, { seed: 1 })
})

test('a record is whole at each size where its length takes another byte', () => {
  for (const edge of [2 ** 6, 2 ** 13, 2 ** 20]) {
    const values = Array.from({ length: 12 }, (_, less) => Buffer.alloc(edge - less, 'abc'))
    const records = values.map((value) => ({ key: null, value, headers: {} }))
    const read = splitBatches({ log: encodeBatch(records, 0, false), aborted: [] }).flatMap(recordsOf)
    expect(read.map(({ value }, index) => value?.equals(values[index] as Buffer))).toEqual(values.map(() => true))
  }
})
