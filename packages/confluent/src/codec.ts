import { CodecUnavailableError, WaybillError, type Codec } from '@waybill/core'
import { implementing, messageOf, parseOptions, type RegistryFormat, type WriterSchema } from '@waybill/core/internal'
import { z } from 'zod'
import { Cache } from './cache.js'
import { frame, MAX_ID, unframe } from './framing.js'
import { jsonFormat } from './json-format.js'
import type { SchemaRegistry } from './registry.js'
import { available, fetchSchema, idOf, UnknownSchemaError } from './schemas.js'
import { UnknownIds } from './unknown-ids.js'

/** The options of `confluent`. To send, give a `subject` or an `id`. */
export interface ConfluentOptions {
  /** Only JSON can do without one. It then reads a body with any id, and sends with `id`. */
  registry?: SchemaRegistry
  /** Where a sender finds its schema. Confluent's clients use the topic's name and `-value`. Default: none. */
  subject?: string
  /** Adds the schema to the subject if it is not there. Default: `false`, so that such a send fails. */
  register?: boolean
  /** Sends with this version of the subject, as it is at the first send. Default: the one with the codec's schema. */
  version?: number | 'latest'
  /** Sends with this id, in place of a subject. Default: none. */
  id?: number
  /** By its name, the subject of a schema that the codec's refers to. Default: the name itself. */
  referenceSubjects?: Readonly<Record<string, string>>
  /** For JSON, the JSON Schema to look up or register. No payload is checked against it. Default: none. */
  jsonSchema?: string | object
  /** How long messages wait for an id that the registry does not know, before they are dead letters. Default: 30 s. */
  unknownIdWaitMs?: number
}

/** An id means something only within its context, and the registry's URL decides that. */
const subjectName = z
  .string()
  .regex(/^(?!\.\.?$)[^\p{Cc}\p{Cs}]+$/u, 'expected the name of a subject')
  .refine((name) => !name.startsWith(':.'), "a context belongs in the registry's URL, as /contexts/.name")

const optionsSchema = z
  .strictObject({
    registry: implementing<SchemaRegistry>('a registry', 'byId', 'byVersion', 'lookUp', 'register').optional(),
    subject: subjectName.optional(),
    register: z.boolean().default(false),
    version: z.union([z.int().min(1).max(MAX_ID), z.literal('latest')]).optional(),
    id: z.int().min(0).max(MAX_ID).optional(),
    referenceSubjects: z.record(z.string(), subjectName).default({}),
    jsonSchema: z.union([z.string(), z.looseObject({})]).optional(),
    unknownIdWaitMs: z.int().min(0).default(30_000),
  })
  .superRefine(({ registry, subject, register, version, id }, context) => {
    const refuse = (option: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [option], message })
    if (subject !== undefined && id !== undefined) refuse('id', 'does not go with a subject')
    if (subject !== undefined && registry === undefined) refuse('subject', 'needs a registry')
    if (register && version !== undefined) refuse('register', 'does not go with a version')
    if (subject === undefined && (register || version !== undefined))
      refuse('subject', 'is needed for register and version')
  })

type Settings = z.infer<typeof optionsSchema>

const innerCodec = implementing<Codec & { registryFormat?: RegistryFormat }>('a codec', 'encode', 'decode')

/** What stands for a schema where JSON does without a registry. */
const NO_SCHEMA: WriterSchema = { text: '', references: [] }

/** Confluent's wire format around `protobuf(...)`, `avro(...)` or `json()`: each body starts with the id of its schema. */
export function confluent(codec: Codec, options: ConfluentOptions = {}): Codec {
  const settings = parseOptions(optionsSchema, options, 'options for confluent')
  const format = formatOf(parseOptions(innerCodec, codec, 'codec for confluent'), settings)
  const { registry } = settings
  const schemaOf = async (id: number): Promise<WriterSchema> =>
    registry ? fetchSchema(registry, format, id) : NO_SCHEMA
  const unknownIds = new UnknownIds(settings.unknownIdWaitMs)

  const readers = new Cache(async (id: number) => {
    const schema = await schemaOf(id).catch((error: unknown) => {
      throw error instanceof UnknownSchemaError && unknownIds.waits(id) ? notYet(error) : error
    })
    return explaining(`schema ${id} cannot be read`, () => format.reader(schema))
  })

  const writer = new Cache(async () => {
    const id = settings.id ?? (await idToSend(format, settings))
    const schema = await schemaOf(id).catch((error: unknown) => {
      // An id that the registry has just given is only late to reach the node that answers now.
      throw error instanceof UnknownSchemaError && settings.id === undefined ? notYet(error) : error
    })
    return {
      id,
      write: explaining(`schema ${id} does not describe what this codec writes`, () => format.writer(schema)),
    }
  })

  return {
    contentType: `application/x-confluent-${format.type.toLowerCase()}`,
    encode: (payload, context) =>
      writer.with(undefined, ({ id, write }) => {
        const body = write(payload, context)
        return 'then' in body ? body.then((bytes) => frame(id, bytes)) : frame(id, body)
      }),
    decode(body, context) {
      const { id, rest } = unframe(body, context)
      return registry ? readers.with(id, (read) => read(rest, context)) : format.reader(NO_SCHEMA)(rest, context)
    },
    ...(codec.toJson && { toJson: codec.toJson.bind(codec) }),
    ...(codec.fromJson && { fromJson: codec.fromJson.bind(codec) }),
    ...(format.layout && { layout: format.layout }),
  }
}

function formatOf(codec: z.infer<typeof innerCodec>, settings: Settings): RegistryFormat {
  const { registry, jsonSchema, subject, version } = settings
  const refuse = (problem: string): never => {
    throw new WaybillError('INVALID_OPTIONS', `Invalid options for confluent. ${problem}`)
  }
  if (codec.registryFormat) {
    if (registry === undefined) refuse('registry: Protobuf and Avro need one')
    if (jsonSchema !== undefined) refuse('jsonSchema: is only for JSON')
    return codec.registryFormat
  }
  if (codec.contentType !== 'application/json') refuse('The codec must be protobuf(...), avro(...) or json()')
  if (subject !== undefined && version === undefined && jsonSchema === undefined) {
    refuse('subject: for JSON it needs a jsonSchema or a version')
  }
  return jsonFormat(codec, jsonSchema)
}

async function idToSend(format: RegistryFormat, settings: Settings): Promise<number> {
  const { registry, subject, version } = settings
  if (!registry || subject === undefined) throw new Error('confluent needs the option subject or id in order to send')
  const source = format.source()
  if (source && version === undefined) return idOf(registry, format.type, source, { ...settings, subject })
  const found = await available(() => registry.byVersion(subject, version ?? 'latest'))
  if (found === undefined) throw new Error(`the registry has no version ${version ?? 'latest'} of ${subject}`)
  return found.id
}

function notYet(cause: Error): CodecUnavailableError {
  return new CodecUnavailableError(`For now, ${cause.message}`, { cause })
}

function explaining<T>(context: string, work: () => T): T {
  try {
    return work()
  } catch (cause) {
    throw new Error(`${context}: ${messageOf(cause)}`, { cause })
  }
}
