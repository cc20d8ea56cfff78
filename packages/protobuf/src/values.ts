import { create, ScalarType, type DescEnum, type DescField, type DescMessage, type DescOneof } from '@bufbuild/protobuf'
import { FeatureSet_FieldPresence, isWrapperDesc } from '@bufbuild/protobuf/wkt'
import {
  checkArray,
  checkBoolean,
  checkBytes,
  checkDepth,
  checkDouble,
  checkFloat,
  checkInt32,
  checkInt64,
  checkObject,
  checkString,
  ValueError,
  type Path,
} from '@waybill/core/internal'

/**
 * `plain` gives plain objects without `$typeName`, which suit any schema. The others give the library's messages. Only
 * `send` refuses a number that an open enum lacks, since a newer sender may write one.
 */
type Use = 'plain' | 'message' | 'send'

type Fields = Record<string, unknown>

const INTEGER = /^(0|-?[1-9]\d{0,19})$/

/**
 * A checked copy of a message. The library's `create` and `toBinary` would drop unknown keys, and convert values of the
 * wrong type.
 */
export function copyOf(desc: DescMessage, value: unknown, use: Use, path: Path = []): Fields {
  checkDepth(path)
  const given = checkObject(value, path)
  const members = membersOf(desc)
  const fields: Fields = {}
  for (const [key, child] of Object.entries(given)) {
    if (child === undefined) continue
    const member = members.get(key)
    const here = [...path, key]
    if (member?.kind === 'oneof') fields[key] = oneofOf(member, child, use, here)
    else if (member !== undefined) fields[key] = fieldOf(member, child, use, here)
    else if (key === '$unknown') fields[key] = unknownFieldsOf(desc, child, here)
    else if (key !== '$typeName') throw new ValueError(here, `${desc.typeName} has no such field${hintOn(desc, key)}`)
    else if (child !== desc.typeName) throw new ValueError(path, `expected a ${desc.typeName}, not another message`)
  }
  const missing = desc.fields.find((field) => isRequired(field) && !Object.hasOwn(fields, field.localName))
  if (missing !== undefined) throw new ValueError([...path, missing.localName], 'the required field is missing')
  checkTime(desc, fields, path)
  if (use === 'plain') return fields
  const { $unknown } = fields
  return Object.assign(create(desc, fields), $unknown === undefined ? {} : { $unknown })
}

export function isRequired({ presence }: DescField): boolean {
  return presence === FeatureSet_FieldPresence.LEGACY_REQUIRED
}

const MEMBERS = new WeakMap<DescMessage, ReadonlyMap<string, DescField | DescOneof>>()

function membersOf(desc: DescMessage): ReadonlyMap<string, DescField | DescOneof> {
  const members = MEMBERS.get(desc) ?? new Map(desc.members.map((member) => [member.localName, member]))
  MEMBERS.set(desc, members)
  return members
}

function hintOn(desc: DescMessage, key: string): string {
  const field = desc.fields.find(({ name, localName }) => name === key || localName === key)
  if (field === undefined) return ''
  return `. Write ${field.oneof ? `${field.oneof.localName}: { case: '${field.localName}', value }` : field.localName}`
}

function oneofOf(oneof: DescOneof, value: unknown, use: Use, path: Path): Fields {
  const { case: name, value: child, ...rest } = checkObject(value, path)
  const field = oneof.fields.find(({ localName }) => localName === name)
  const isUnset = name === undefined && child === undefined
  if (Object.keys(rest).length > 0 || (field === undefined && !isUnset)) {
    const names = oneof.fields.map(({ localName }) => localName).join(', ')
    throw new ValueError(path, `expected { case, value }, where case is one of ${names}`)
  }
  return field ? { case: name, value: itemOf(field, child, use, [...path, 'value']) } : { case: undefined }
}

function fieldOf(field: DescField, value: unknown, use: Use, path: Path): unknown {
  if (field.fieldKind === 'list') {
    return Array.from(checkArray(value, path), (item, index) => itemOf(field, item, use, [...path, index]))
  }
  if (field.fieldKind === 'map') {
    const entries = Object.entries(checkObject(value, path)).map(([key, item]) => {
      checkKey(field.mapKey, key, [...path, key])
      return [key, itemOf(field, item, use, [...path, key])]
    })
    return Object.fromEntries(entries)
  }
  // Generated code shows a wrapper such as Int64Value as its value, but only in a field of this kind.
  if (field.message && isWrapperDesc(field.message)) return scalarOf(field.message.fields[0].scalar, value, path)
  return itemOf(field, value, use, path)
}

function itemOf(field: DescField, value: unknown, use: Use, path: Path): unknown {
  if (field.enum) return enumOf(field.enum, value, use, path)
  if (field.message) {
    const isJson =
      field.message.typeName === 'google.protobuf.Struct' && field.parent.typeName !== 'google.protobuf.Value'
    return isJson ? jsonOf(checkObject(value, path), path) : copyOf(field.message, value, use, path)
  }
  if (!('longAsString' in field && field.longAsString)) return scalarOf(field.scalar, value, path)
  if (typeof value !== 'string' || !INTEGER.test(value)) throw new ValueError(path, 'expected an integer as a string')
  scalarOf(field.scalar, BigInt(value), path)
  return value
}

function enumOf({ open, values, typeName }: DescEnum, value: unknown, use: Use, path: Path): unknown {
  if (values.some(({ number }) => number === value)) return value
  if (open && use !== 'send' && typeof value === 'number') return checkInt32(value, path)
  throw new ValueError(path, `expected the number of a value of ${typeName}`)
}

function scalarOf(type: ScalarType, value: unknown, path: Path): unknown {
  switch (type) {
    case ScalarType.BOOL:
      return checkBoolean(value, path)
    case ScalarType.STRING:
      return checkString(value, path)
    case ScalarType.BYTES:
      return checkBytes(value, path)
    case ScalarType.DOUBLE:
      return checkDouble(value, path)
    case ScalarType.FLOAT:
      return checkFloat(value, path)
    case ScalarType.INT32:
    case ScalarType.SINT32:
    case ScalarType.SFIXED32:
      return checkInt32(value, path)
    case ScalarType.UINT32:
    case ScalarType.FIXED32:
      return checkInt32(value, path, false)
    case ScalarType.INT64:
    case ScalarType.SINT64:
    case ScalarType.SFIXED64:
      return checkInt64(value, path)
    case ScalarType.UINT64:
    case ScalarType.FIXED64:
      return checkInt64(value, path, false)
  }
}

/** A key must be spelled as the receiver will spell it, or `01` and `1` would become one entry. */
function checkKey(type: ScalarType, key: string, path: Path): void {
  const name = ScalarType[type].toLowerCase()
  if (type === ScalarType.STRING) checkString(key, path)
  else if (type !== ScalarType.BOOL && INTEGER.test(key)) {
    scalarOf(type, name.endsWith('64') ? BigInt(key) : Number(key), path)
  } else if (type !== ScalarType.BOOL || (key !== 'true' && key !== 'false')) {
    throw new ValueError(path, `expected a key of the type ${name}`)
  }
}

/** The content of a `Struct`. */
function jsonOf(value: unknown, path: Path): unknown {
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value
  if (typeof value === 'string') return checkString(value, path)
  if (typeof value !== 'object') throw new ValueError(path, 'expected JSON, since it is in a google.protobuf.Struct')
  checkDepth(path)
  if (Array.isArray(value)) return Array.from(value, (item, index) => jsonOf(item, [...path, index]))
  const entries = Object.entries(checkObject(value, path)).filter(([, child]) => child !== undefined)
  return Object.fromEntries(entries.map(([key, child]) => [checkString(key, path), jsonOf(child, [...path, key])]))
}

/** The fields of a newer sender, which a handler passes on when it sends the message that it got. */
function unknownFieldsOf(desc: DescMessage, value: unknown, path: Path): Fields[] {
  return Array.from(checkArray(value, path), (item, index) => {
    const here = [...path, index]
    const { no, wireType, data } = checkObject(item, here)
    if (desc.fields.some(({ number }) => number === no)) throw new ValueError(here, 'the field is not unknown')
    return { no: checkInt32(no, here), wireType: checkInt32(wireType, here), data: checkBytes(data, here) }
  })
}

const MAX_NANOS = 999_999_999
/** 0001-01-01T00:00:00Z and 9999-12-31T23:59:59Z. */
const TIMESTAMP_SECONDS = { min: -62_135_596_800n, max: 253_402_300_799n }
/** 10,000 years. */
const DURATION_SECONDS = 315_576_000_000n

/** The ranges that timestamp.proto and duration.proto state. */
function checkTime({ typeName }: DescMessage, fields: Fields, path: Path): void {
  const { seconds = 0n, nanos = 0 } = fields as { seconds?: bigint; nanos?: number }
  if (typeName === 'google.protobuf.Timestamp') {
    if (seconds < TIMESTAMP_SECONDS.min || seconds > TIMESTAMP_SECONDS.max || nanos < 0 || nanos > MAX_NANOS) {
      throw new ValueError(path, 'expected a time in the years 1 to 9999, with nanos from 0 to 999999999')
    }
  } else if (typeName === 'google.protobuf.Duration') {
    const isTooLong = seconds > DURATION_SECONDS || seconds < -DURATION_SECONDS || Math.abs(nanos) > MAX_NANOS
    if (isTooLong || seconds * BigInt(nanos) < 0n) {
      throw new ValueError(path, 'expected up to 10,000 years, with nanos below a second and of the same sign')
    }
  }
}
