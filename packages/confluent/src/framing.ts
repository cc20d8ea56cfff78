import { encodeHeaderValue } from '@waybill/core/internal'

/** A zero byte, and the schema's id as a big-endian integer of 32 bits. */
const ID_BYTES = 5

/** The byte 1, and the schema's GUID. */
const GUID_BYTES = 17

export const MAX_ID = 2 ** 31 - 1

/** Where Confluent's `HeaderSchemaIdSerializer` puts all that would otherwise come before the body. */
const ID_HEADER = '__value_schema_id'

/** A schema's id, or its GUID. */
export type SchemaId = number | string

export function frame(id: number, body: Uint8Array): Uint8Array {
  const prefix = Buffer.alloc(ID_BYTES)
  prefix.writeInt32BE(id, 1)
  return Buffer.concat([prefix, body])
}

/** `rest` is what follows the id. The header comes first, since a body without a prefix may start with a zero too. */
export function unframe(
  body: Uint8Array,
  headers: Readonly<Record<string, string>>,
): { id: SchemaId; rest: Uint8Array } {
  const header = headers[ID_HEADER]
  const prefix = header === undefined ? undefined : encodeHeaderValue(header)
  const bytes = prefix ? Buffer.concat([prefix, body]) : Buffer.from(body.buffer, body.byteOffset, body.length)
  if (prefix?.[0] === 1 && prefix.length >= GUID_BYTES) {
    const guid = prefix.toString('hex', 1, GUID_BYTES).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
    return { id: guid, rest: bytes.subarray(GUID_BYTES) }
  }
  if ((prefix ?? body).length < ID_BYTES || bytes[0] !== 0) {
    if (prefix) throw new Error(`the header ${ID_HEADER} holds neither a schema's id nor its GUID`)
    throw new Error("the body lacks Confluent's prefix, which is a zero byte and a schema id of four bytes")
  }
  const id = bytes.readInt32BE(1)
  if (id < 0) throw new Error(`the schema id ${id} is negative`)
  return { id, rest: bytes.subarray(ID_BYTES) }
}
