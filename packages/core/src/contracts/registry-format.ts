import type { CodecContext, CodecLayout, DecodeContext } from './codec.js'

/** A schema of the program's own, as a registry takes it. */
export interface SchemaSource {
  readonly text: string
  /** What it imports, by the name under which it does. */
  readonly references: ReadonlyMap<string, SchemaSource>
}

/** The text of a registry's schema. */
export interface WriterSchema {
  readonly text: string
  /** The texts of all that it refers to, each after those to which that one refers. */
  readonly references: readonly string[]
}

/**
 * What a codec offers to `waybill/confluent`, which therefore loads no format's library. Both functions deal in the
 * bytes that follow the schema's id.
 */
export interface RegistryFormat {
  readonly type: 'AVRO' | 'PROTOBUF' | 'JSON'
  /** What to look up or register, if there is anything. */
  source(): SchemaSource | undefined
  /** Whether `reader` and `writer` need the references of a schema. Otherwise they get none. */
  readonly needsReferences: boolean
  reader(schema: WriterSchema): (body: Uint8Array, context: DecodeContext) => unknown
  /** Throws if those who read with `schema` would misread the codec's bytes. */
  writer(schema: WriterSchema): (payload: unknown, context: CodecContext) => Uint8Array | Promise<Uint8Array>
  readonly layout?: CodecLayout
}
