/** An Avro type, with what `avsc` leaves out of its own: logical types, and defaults with all their digits. */
export type AvroType = Scalar | EnumType | RecordType | UnionType | Collection

interface Named {
  /** The full name of a record, enum or fixed, and otherwise the kind. It is the key of a union's branch. */
  readonly name: string
  readonly aliases: readonly string[]
}

export interface Scalar extends Named {
  readonly kind: 'null' | 'boolean' | 'int' | 'long' | 'float' | 'double' | 'bytes' | 'string' | 'fixed'
  /** Of a fixed. */
  readonly size?: number
  readonly logical?: LogicalType
}

/** A meaning that the specification gives to the values of a scalar. */
export interface LogicalType {
  readonly name: string
  readonly precision?: number
  readonly scale?: number
  /** From what the scalar holds to what a payload holds. */
  fromScalar(value: unknown): unknown
  /** The reverse. It throws an error that says what it expected. */
  toScalar(value: unknown): unknown
}

export interface EnumType extends Named {
  readonly kind: 'enum'
  readonly symbols: readonly string[]
  readonly default: string | undefined
}

export interface RecordType extends Named {
  readonly kind: 'record'
  readonly fields: Map<string, Field>
}

export interface Field {
  readonly name: string
  readonly aliases: readonly string[]
  readonly type: AvroType
  /** As the schema spells it. `undefined`: there is none. */
  readonly default: unknown
}

export interface UnionType extends Named {
  readonly kind: 'union'
  readonly branches: readonly AvroType[]
}

export interface Collection extends Named {
  readonly kind: 'array' | 'map'
  readonly items: AvroType
}

/** A payload names its branch, as `{ string: 'a' }`, if the union has several beside null. */
export function namesBranch({ branches }: UnionType): boolean {
  return branches.filter(({ kind }) => kind !== 'null').length > 1
}

export function logicalOf(type: AvroType): LogicalType | undefined {
  return 'logical' in type ? type.logical : undefined
}

/** A type as an error names it. */
export function describe(type: AvroType): string {
  if (type.kind === 'union') return `a union of ${type.branches.map(describe).join(', ')}`
  const { name, precision, scale } = logicalOf(type) ?? {}
  const base = type.kind === 'fixed' ? `${type.name} of ${type.size ?? 0} bytes` : type.name
  return name === undefined ? base : `${name}${precision ? `(${precision}, ${scale ?? 0})` : ''} in ${base}`
}
