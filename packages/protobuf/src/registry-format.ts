import { toBinary, type DescFile, type DescMessage } from '@bufbuild/protobuf'
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt'
import type { CodecContext } from '@waybill/core'
import type { RegistryFormat, SchemaSource } from '@waybill/core/internal'
import { layoutOf } from './layout.js'
import { indexesOf, nameAt, readIndexes, writeIndexes } from './message-indexes.js'
import { misreading, outlineOf, undeclaredField } from './outline.js'

/** The files that Confluent's registry has built in, and that its clients do not register. */
const BUILT_IN = /^(confluent|google\/protobuf|google\/type)\//

interface Unframed {
  readonly encode: (payload: unknown, context: CodecContext) => Uint8Array
  readonly decode: (body: Uint8Array, context: CodecContext) => unknown
}

/** A reader of Protobuf needs the writer's schema to learn which message type a body is, and that its fields agree. */
export function registryFormatOf(desc: DescMessage, { encode, decode }: Unframed): RegistryFormat {
  return {
    type: 'PROTOBUF',
    source: () => sourceOf(desc.file, new Map()),
    readsWithReferences: true,
    reader({ text, references }) {
      const file = outlineOf(text)
      const problem = misreading(desc, [...references.map(outlineOf), file])
      return (body, context) => {
        const { indexes, rest } = readIndexes(body)
        const name = nameAt(file, indexes)
        if (name === undefined) throw new Error(`the schema has no message at the indexes [${indexes.join(', ')}]`)
        if (name !== desc.typeName) throw new Error(`the body is a ${name}, not a ${desc.typeName}`)
        if (problem !== undefined) throw new Error(problem)
        return decode(rest, context)
      }
    },
    writer({ text, references }) {
      const file = outlineOf(text)
      const indexes = indexesOf(file, desc.typeName)
      if (indexes === undefined) throw new Error(`it has no message ${desc.typeName}`)
      const field = undeclaredField(desc, [...references.map(outlineOf), file])
      if (field)
        throw new Error(`it lacks ${field.parent.typeName}.${field.name}, with that type, as field ${field.number}`)
      const prefix = writeIndexes(indexes)
      return (payload, context) => Buffer.concat([prefix, encode(payload, context)])
    },
    layout: layoutOf(desc, { named: true }),
  }
}

/** A file that two others import has one source, so that it is looked up once. */
function sourceOf(file: DescFile, made: Map<DescFile, SchemaSource>): SchemaSource {
  const imports = file.dependencies.filter(({ proto }) => !BUILT_IN.test(proto.name))
  const source = made.get(file) ?? {
    text: Buffer.from(toBinary(FileDescriptorProtoSchema, file.proto)).toString('base64'),
    references: new Map(imports.map((each) => [each.proto.name, sourceOf(each, made)])),
  }
  made.set(file, source)
  return source
}
