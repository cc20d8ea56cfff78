import fc from 'fast-check'
import reference from 'kafkajs/src/protocol/recordBatch/crc32C/index.js'
import { expect, test } from 'vitest'
import { crc32c } from './crc32c.js'

test("the checksum is kafkajs's, at any length and alignment", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 100, size: 'max' }), fc.nat(7), (bytes, from) => {
    expect(crc32c(bytes.subarray(from))).toBe(reference(Buffer.from(bytes.subarray(from))))
  })
  fc.assert(property, { seed: 1 })
})
