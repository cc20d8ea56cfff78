import {
  createRegistry,
  fromBinary,
  fromJson,
  toBinary,
  toJson,
  type DescFile,
  type DescMessage,
  type JsonValue,
  type Message,
  type MessageInitShape,
  type MessageShape,
} from '@bufbuild/protobuf'
import type { StandardSchemaV1 } from '@standard-schema/spec'
import type { Codec, CodecContext } from '@waybill/core'
import { forEachValue, parseOptions, schemaFrom, type RegistryFormat } from '@waybill/core/internal'
import { z } from 'zod'
import { layoutOf } from './layout.js'
import { registryFormatOf } from './registry-format.js'
import { copyOf } from './values.js'
import { checkWire } from './wire.js'

/** The options of `protobuf`. */
export interface ProtobufOptions {
  /** What a `google.protobuf.Any` may hold, for its JSON form. Default: the types of the message's file and imports. */
  anyTypes?: readonly DescMessage[]
}

/** The codec of one Protobuf message type. */
export interface ProtobufCodec<Desc extends DescMessage = DescMessage> extends Codec {
  /** A schema for the contract. `send` takes what `create` takes, and handlers get the generated type. */
  readonly schema: StandardSchemaV1<MessageInitShape<Desc>, MessageShape<Desc>>
  /** @internal */
  readonly registryFormat: RegistryFormat
}

const descriptor = z.custom<DescMessage>(
  (value) => (value as Partial<DescMessage> | null | undefined)?.kind === 'message',
  'expected the descriptor of a message, such as OrderSchema from protoc-gen-es 2',
)

const optionsSchema = z.strictObject({ anyTypes: z.array(descriptor).default([]) })

/** Protobuf's binary format, for a message type that `protoc-gen-es` generated. */
export function protobuf<Desc extends DescMessage>(type: Desc, options: ProtobufOptions = {}): ProtobufCodec<Desc> {
  const desc = parseOptions(descriptor, type, 'message type for protobuf')
  const { anyTypes } = parseOptions(optionsSchema, options, 'options for protobuf')
  const registry = createRegistry(...filesOf([desc, ...anyTypes]))
  const messageOf = (payload: unknown): Message => copyOf(desc, payload, 'message') as Message

  function encode(payload: unknown, { maxBytes }: CodecContext): Uint8Array {
    const body = toBinary(desc, copyOf(desc, payload, 'send') as Message)
    // Refuse now what each receiver would refuse.
    checkWire(desc, body, maxBytes)
    return body
  }

  function decode(body: Uint8Array, { maxBytes }: CodecContext): unknown {
    checkWire(desc, body, maxBytes)
    return copyOf(desc, fromBinary(desc, body), 'plain')
  }

  return {
    contentType: 'application/x-protobuf',
    encode,
    decode,
    toJson: (payload) => toJson(desc, messageOf(payload), { registry }),
    fromJson(json) {
      const fields = copyOf(desc, fromJson(desc, json as JsonValue, { registry }), 'plain')
      checkDigits(json, fields)
      return fields
    },
    layout: layoutOf(desc, { named: false }),
    schema: schemaFrom(messageOf),
    registryFormat: registryFormatOf(desc, { encode, decode }),
  }
}

function filesOf(messages: readonly DescMessage[]): Set<DescFile> {
  const files = new Set(messages.map(({ file }) => file))
  for (const { dependencies } of files) for (const file of dependencies) files.add(file)
  return files
}

/** The library makes an int64 of any JSON number, though one beyond 2^53 may no longer have the digits that were typed. */
function checkDigits(json: unknown, fields: unknown): void {
  const doubtful = new Set<unknown>()
  forEachValue(json, (value) => {
    if (!Number.isInteger(value) || Number.isSafeInteger(value)) return
    const integer = BigInt(value as number)
    doubtful.add(integer).add(String(integer)).add(String(value))
  })
  forEachValue(fields, (value) => {
    if (doubtful.has(value)) throw new Error('an integer beyond 2^53 must be written as a string')
  })
}
