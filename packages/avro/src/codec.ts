import type { StandardSchemaV1 } from '@standard-schema/spec'
import { WaybillError, type Codec, type CodecContext } from '@waybill/core'
import { messageOf, parseOptions, schemaFrom, ValueError, type RegistryFormat } from '@waybill/core/internal'
import { z } from 'zod'
import { fromJson, toJson } from './json-form.js'
import { layoutOf, misreadings } from './layout.js'
import { parse, type Parsed } from './parse.js'
import { registryFormatOf } from './registry-format.js'
import { resolve } from './resolve.js'
import type { AvroType } from './types.js'
import { checked, convert, defaultOf, toAvsc } from './values.js'

/** The text of an `.avsc` file, or its parsed JSON. */
export type AvroSchema = string | object

/** The options of `avro`. */
export interface AvroOptions {
  /** The schemas that define the named types which this one uses, each after those that it uses. Default: none. */
  references?: readonly AvroSchema[]
}

/** The codec of one Avro schema. */
export interface AvroCodec<Output = unknown, Input = Output> extends Codec {
  /** A schema for the contract. It fills in defaults. Nothing checks that the type arguments agree with it. */
  readonly schema: StandardSchemaV1<Input, Output>
  /** @internal */
  readonly registryFormat: RegistryFormat
}

const avroSchema = z.custom<AvroSchema>(
  (value) => typeof value === 'string' || (typeof value === 'object' && value !== null),
  'expected the text or JSON of an Avro schema',
)

const optionsSchema = z.strictObject({ references: z.array(avroSchema).default([]) })

/** Avro's binary encoding with no framing, so that sender and receiver must have the same schema. */
export function avro<Output = unknown, Input = Output>(
  schema: AvroSchema,
  options: AvroOptions = {},
): AvroCodec<Output, Input> {
  const { references } = parseOptions(optionsSchema, options, 'options for avro')
  const parsed = parseOwn(parseOptions(avroSchema, schema, 'Avro schema'), references)
  const { type, write } = parsed
  const { read } = resolve(type, type)

  function encode(payload: unknown, { maxBytes }: CodecContext): Uint8Array {
    const body = write(convert(type, payload, toAvsc))
    // Refuse now what each receiver would refuse.
    read(body, maxBytes)
    return body
  }

  return {
    contentType: 'application/avro',
    encode,
    decode: (body, { maxBytes }) => read(body, maxBytes),
    toJson: (payload) => convert(type, payload, toJson),
    fromJson: (json) => convert(type, json, fromJson),
    layout: layoutOf(type, misreadings),
    schema: schemaFrom((payload) => convert(type, payload, checked)),
    registryFormat: registryFormatOf(parsed, encode),
  }
}

function parseOwn(schema: AvroSchema, references: readonly AvroSchema[]): Parsed {
  try {
    const parsed = parse(textOf(schema), references.map(textOf))
    checkDefaults(parsed.type)
    return parsed
  } catch (cause) {
    throw new WaybillError('INVALID_OPTIONS', `Invalid Avro schema: ${messageOf(cause)}`, { cause })
  }
}

/** A string that is no JSON is the name of a type. */
function textOf(schema: AvroSchema): string {
  if (typeof schema === 'string' && /^\s*["[{]/.test(schema)) return schema.trim()
  return JSON.stringify(schema, (_, value: unknown) => {
    if (!Number.isInteger(value) || Number.isSafeInteger(value) || Math.abs(value as number) > 2 ** 63) return value
    throw new Error('a number beyond 2^53 may have lost digits. Give the schema as text')
  })
}

function checkDefaults(root: AvroType): void {
  const types = new Set([root])
  for (const type of types) {
    if (type.kind === 'union') for (const branch of type.branches) types.add(branch)
    if ('items' in type) types.add(type.items)
    if (type.kind !== 'record') continue
    for (const field of type.fields.values()) {
      types.add(field.type)
      try {
        if (field.default !== undefined) defaultOf(field)
      } catch (cause) {
        const problem = cause instanceof ValueError ? cause.problem : messageOf(cause)
        throw new Error(`the default of ${type.name}.${field.name} is invalid: ${problem}`, { cause })
      }
    }
  }
}
