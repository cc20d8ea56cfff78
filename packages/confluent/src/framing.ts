import type { DecodeContext } from '@waybill/core'

/** A zero byte, and the schema's id as a big-endian integer of 32 bits. */
const PREFIX_BYTES = 5

export const MAX_ID = 2 ** 31 - 1

/** Where Confluent's `HeaderSchemaIdSerializer` puts a schema's GUID. The body then has no prefix. */
const ID_HEADER = '__value_schema_id'

export function frame(id: number, body: Uint8Array): Uint8Array {
  const prefix = Buffer.alloc(PREFIX_BYTES)
  prefix.writeInt32BE(id, 1)
  return Buffer.concat([prefix, body])
}

export function unframe(body: Uint8Array, { headers }: DecodeContext): { id: number; rest: Uint8Array } {
  // This comes first, since a body without a prefix may start with a zero byte too.
  if (Object.hasOwn(headers, ID_HEADER)) {
    const advice = "Waybill reads only an id before the body, as Confluent's default PrefixSchemaIdSerializer writes it"
    throw new Error(`the schema is named in the header ${ID_HEADER}. ${advice}`)
  }
  if (body.length < PREFIX_BYTES || body[0] !== 0) {
    throw new Error("the body lacks Confluent's prefix, which is a zero byte and a schema id of four bytes")
  }
  const id = new DataView(body.buffer, body.byteOffset).getInt32(1)
  if (id < 0) throw new Error(`the schema id ${id} is negative`)
  return { id, rest: body.subarray(PREFIX_BYTES) }
}
