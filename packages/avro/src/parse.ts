import type { SchemaSource } from '@waybill/core/internal'
import avsc from 'avsc'
import { isInteger, parse as parseLosslessly } from 'lossless-json'
import { logicalTypeOf } from './logical-types.js'
import type { AvroType, Collection, Field, Scalar } from './types.js'

/** A parsed schema. */
export interface Parsed {
  readonly type: AvroType
  readonly source: SchemaSource
  /** Takes a value in the form that `toAvsc` gives. */
  readonly write: (value: unknown) => Uint8Array
}

/** A type's object in a schema. */
interface Attributes {
  readonly type?: unknown
  readonly size?: number
  readonly default?: string
  readonly fields?: readonly { readonly default?: unknown }[]
}

const KINDS = new Set('null boolean int long float double bytes string fixed enum record error array map'.split(' '))

/** Throws for an invalid schema. Each of the `references` may use the named types of those before it. */
export function parse(text: string, references: readonly string[] = []): Parsed {
  const attributes = new Map<avsc.Type, Attributes>()
  const converted = new Map<avsc.Type, AvroType>()
  const sources = new Map<avsc.Type, SchemaSource>()
  const copies = new Set<unknown>()
  const registry = Object.create(null) as Record<string, avsc.Type>

  /** Notes each type's attributes. `avsc` gets no defaults, since it refuses some that the specification allows. */
  function typeHook(schema: unknown, options: avsc.ForSchemaOptions): avsc.Type | undefined {
    if (typeof schema !== 'object' || Array.isArray(schema) || copies.has(schema)) return undefined
    const given = schema as Attributes
    if (!KINDS.has(given.type as string)) {
      if (given.type === undefined) throw new Error('a type has no "type"')
      return avsc.Type.forSchema(given.type as avsc.Schema, options)
    }
    const fields =
      Array.isArray(given.fields) && given.fields.map((field: object) => ({ ...field, default: undefined }))
    const copy = { ...given, fields }
    copies.add(copy)
    const type = given.type === 'long' ? bigintLong() : avsc.Type.forSchema(copy as avsc.Schema, options)
    attributes.set(type, given)
    return type
  }

  /** `imports` gets the earlier schemas whose types this one names. */
  function convert(type: avsc.Type, imports: Map<string, SchemaSource>): AvroType {
    const source = sources.get(type)
    if (source && ![...imports.values()].includes(source)) imports.set(type.name ?? '', source)
    const known = converted.get(type)
    if (known) return known
    const given = attributes.get(type) ?? {}
    const named = { name: type.branchName ?? 'union', aliases: type.aliases ?? [] }
    const remember = <T extends AvroType>(result: T): T => (converted.set(type, result), result)
    if (type instanceof avsc.types.WrappedUnionType) {
      return { ...named, kind: 'union', branches: type.types.map((branch) => convert(branch, imports)) }
    }
    if (type instanceof avsc.types.RecordType) {
      const record = remember({ ...named, kind: 'record', fields: new Map<string, Field>() })
      for (const [index, { name, aliases, type: child }] of type.fields.entries()) {
        const fallback = given.fields?.[index]?.default
        record.fields.set(name, { name, aliases, type: convert(child, imports), default: fallback })
      }
      return record
    }
    if (type instanceof avsc.types.EnumType) {
      return remember({ ...named, kind: 'enum', symbols: type.symbols, default: given.default })
    }
    if (type instanceof avsc.types.ArrayType || type instanceof avsc.types.MapType) {
      const items = type instanceof avsc.types.ArrayType ? type.itemsType : (type.valuesType as avsc.Type)
      return { ...named, kind: given.type as Collection['kind'], items: convert(items, imports) }
    }
    const kind = given.type as Scalar['kind']
    const size = kind === 'fixed' ? given.size : undefined
    return remember({ ...named, kind, size, logical: logicalTypeOf(kind, given) })
  }

  function add(each: string): Parsed {
    const schema = parseLosslessly(each, null, numberOf) as avsc.Schema
    const type = avsc.Type.forSchema(schema, { registry, typeHook, wrapUnions: true, noAnonymousTypes: true })
    const imports = new Map<string, SchemaSource>()
    const source = { text: each, references: imports }
    const parsed = { type: convert(type, imports), source, write: (value: unknown) => type.toBuffer(value) }
    for (const named of Object.values(registry)) if (named.name && !sources.has(named)) sources.set(named, source)
    return parsed
  }

  for (const reference of references) add(reference)
  return add(text)
}

/** The default of a long keeps its digits. */
function numberOf(literal: string): number | bigint {
  return isInteger(literal) && !Number.isSafeInteger(Number(literal)) ? BigInt(literal) : Number(literal)
}

/** The long of `avsc` is a number, and stops at 2^53. */
function bigintLong(): avsc.Type {
  return avsc.types.LongType.__with({
    isValid: (value: unknown) => typeof value === 'bigint',
    toBuffer(value: bigint) {
      const bytes = Buffer.alloc(8)
      bytes.writeBigInt64LE(value)
      return bytes
    },
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    fromJSON: BigInt,
    toJSON: String,
    compare: (a: bigint, b: bigint) => Math.sign(Number(a - b)),
  })
}
