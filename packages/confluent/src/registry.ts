/** A schema's use of another. */
export interface SchemaReference {
  /** The full name of an Avro type, or the path of a Protobuf import. */
  readonly name: string
  readonly subject: string
  readonly version: number
}

/** A schema as a registry holds it. */
export interface RegistrySchema {
  readonly type: 'AVRO' | 'PROTOBUF' | 'JSON'
  /** For Protobuf, a `.proto` file or its `FileDescriptorProto` in base64. */
  readonly text: string
  readonly references: readonly SchemaReference[]
  /** The names of its rules that change a message, as by encrypting a field. Waybill refuses a schema that has any. */
  readonly transforms?: readonly string[]
}

/** A schema's place in a subject. */
export interface SchemaVersion {
  readonly id: number
  readonly version: number
}

/**
 * What `confluent` needs of a schema registry. The codec caches the answers and joins equal calls, and the core retries,
 * so an implementation does neither. `undefined` means that the registry answered, and has no such thing.
 */
export interface SchemaRegistry {
  /** Any throw means that the registry is unavailable. */
  byId(id: number): Promise<RegistrySchema | undefined>
  /** Any throw means that the registry is unavailable. */
  byVersion(subject: string, version: number | 'latest'): Promise<(RegistrySchema & SchemaVersion) | undefined>
  /** Throws a `CodecUnavailableError` if another try may help. Any other error fails the send. */
  lookUp(subject: string, schema: RegistrySchema): Promise<SchemaVersion | undefined>
  /** Adds a version, unless the subject has this schema already, and gives its id. It throws as `lookUp` does. */
  register(subject: string, schema: RegistrySchema): Promise<number>
}
