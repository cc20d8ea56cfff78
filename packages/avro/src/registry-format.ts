import type { CodecContext } from '@waybill/core'
import type { RegistryFormat } from '@waybill/core/internal'
import { layoutOf, misreadings } from './layout.js'
import { parse, type Parsed } from './parse.js'
import { resolve } from './resolve.js'
import type { AvroType } from './types.js'

type Encode = (payload: unknown, context: CodecContext) => Uint8Array

export function registryFormatOf({ type, source }: Parsed, encode: Encode): RegistryFormat {
  return {
    type: 'AVRO',
    source: () => source,
    needsReferences: true,
    reader({ text, references }) {
      const written = parse(text, references).type
      const { read } = resolve(written, type)
      // Confluent's serializers leave out the length of a payload that is only bytes.
      if (written.kind === 'bytes') return (body, { maxBytes }) => read(withCount(body.length, body), maxBytes)
      return (body, { maxBytes }) => read(body, maxBytes)
    },
    writer({ text, references }) {
      const registered = parse(text, references).type
      const index = branchFor(type, registered)
      const target = registered.kind === 'union' ? (registered.branches[index] ?? registered) : registered
      const problem = misreadings(type, target)[0] ?? resolve(type, target).conflicts[0]
      if (problem !== undefined) throw new Error(problem)
      if (index >= 0) return (payload, context) => withCount(index, encode(payload, context))
      return type.kind === 'bytes' ? (payload, context) => withoutCount(encode(payload, context)) : encode
    },
    layout: layoutOf(type, (writer, reader) => resolve(writer, reader).conflicts),
  }
}

/** A topic with several types has their union as its schema. -1 if `type` is not one branch of `registered`. */
function branchFor(type: AvroType, registered: AvroType): number {
  return registered.kind === 'union' ? registered.branches.findIndex(({ name }) => name === type.name) : -1
}

const int = parse('"int"')

function withCount(count: number, bytes: Uint8Array): Uint8Array {
  return Buffer.concat([int.write(count), bytes])
}

/** The last byte of a count is the first one below 128. */
function withoutCount(bytes: Uint8Array): Uint8Array {
  return bytes.subarray(bytes.findIndex((byte) => byte < 0x80) + 1)
}
