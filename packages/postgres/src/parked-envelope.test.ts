import { expect, test } from 'vitest'
import { readParked, writeParked } from './parked-envelope.js'

test("a parked message keeps its content encoding, its lack of a body and its headers' bytes, as UTF-8 without NUL", () => {
  const message = { contentEncoding: 'gzip', tombstone: true, headers: { bytes: '\0\udcc8' }, body: Buffer.of() }
  const envelope = Buffer.from(writeParked(message)).toString()
  expect(envelope).not.toContain('\0')
  expect(readParked({ envelope, body: message.body })).toEqual(message)
})
