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
  MAX_DEPTH,
  messageOf,
  ValueError,
  type Path,
} from '@waybill/core/internal'
import { namesBranch, type AvroType, type Field, type Scalar, type UnionType } from './types.js'

/** The numbers that JSON lacks, as JSON spells them in a string. */
export const NOT_FINITE: readonly unknown[] = ['NaN', 'Infinity', '-Infinity']

/** How `convert` reads one form of a value, and what it makes of it. */
export interface Conversion {
  scalar(type: Scalar, value: unknown, path: Path): unknown
  /** The branch that a union's value is of, and its value in that branch. Default: as in a payload. */
  branchOf?(type: UnionType, value: unknown, path: Path): [AvroType, unknown]
  /** Whether the result names its branch in every union. Default: as in a payload. */
  readonly namesEachBranch?: boolean
  /** What a missing field with a default becomes. Default: the conversion of that default as a payload. */
  missing?(field: Field, path: Path): unknown
}

/** Checks the records, unions and collections of a value, fills in defaults, and converts each scalar. */
export function convert(type: AvroType, value: unknown, how: Conversion, path: Path = []): unknown {
  const child = (childType: AvroType, childValue: unknown, step: string | number): unknown => {
    checkDepth(path)
    return convert(childType, childValue, how, [...path, step])
  }
  switch (type.kind) {
    case 'record': {
      const given = checkObject(value, path)
      const extra = Object.keys(given).find((key) => given[key] !== undefined && !type.fields.has(key))
      if (extra !== undefined) throw new ValueError([...path, extra], `${type.name} has no such field`)
      const entries = Array.from(type.fields, ([name, field]) => {
        const own = Object.hasOwn(given, name) ? given[name] : undefined
        if (own !== undefined) return [name, child(field.type, own, name)]
        if (field.default === undefined) throw new ValueError([...path, name], 'it is missing, and has no default')
        return [name, how.missing ? how.missing(field, path) : child(field.type, defaultOf(field, path), name)]
      })
      return Object.fromEntries(entries)
    }
    case 'array':
      return Array.from(checkArray(value, path), (item, index) => child(type.items, item, index))
    case 'map': {
      const entries = Object.entries(checkObject(value, path))
      return Object.fromEntries(entries.map(([key, item]) => [checkString(key, path), child(type.items, item, key)]))
    }
    case 'union': {
      const [branch, inner] = how.branchOf ? how.branchOf(type, value, path) : branchOf(type, value, path)
      if (branch.kind === 'null') return null
      if (namesBranch(type)) return { [branch.name]: child(branch, inner, branch.name) }
      const result = convert(branch, inner, how, path)
      return how.namesEachBranch ? { [branch.name]: result } : result
    }
    case 'enum':
      if (type.symbols.includes(value as string)) return value
      throw new ValueError(path, `expected a symbol of ${type.name}`)
    default:
      return how.scalar(type, value, path)
  }
}

function branchOf(type: UnionType, value: unknown, path: Path): [AvroType, unknown] {
  const { branches } = type
  const plain = branches.find(({ kind }) => (value === null ? kind === 'null' : kind !== 'null' && !namesBranch(type)))
  if (plain) return [plain, value]
  const [entry, ...more] = typeof value === 'object' && value !== null ? Object.entries(value) : []
  const named = branches.find(({ kind, name }) => kind !== 'null' && name === entry?.[0])
  if (named && more.length === 0) return [named, entry?.[1]]
  const forms = branches.map(({ kind, name }) => (kind !== 'null' && namesBranch(type) ? `{ '${name}': ... }` : name))
  throw new ValueError(path, `expected ${forms.join(' or ')}`)
}

/** Checks a scalar of a payload, and gives it without its logical type. */
function plainScalarOf(type: Scalar, given: unknown, path: Path): unknown {
  const { logical } = type
  const value = logical ? at(path, () => logical.toScalar(given)) : given
  switch (type.kind) {
    case 'null':
      if (value !== null) throw new ValueError(path, 'expected null')
      return null
    case 'boolean':
      return checkBoolean(value, path)
    case 'int':
      return checkInt32(value, path)
    case 'long':
      return checkInt64(value, path)
    case 'float':
      return checkFloat(value, path)
    case 'double':
      return checkDouble(value, path)
    case 'string':
      return checkString(value, path)
    case 'bytes':
    case 'fixed': {
      const bytes = checkBytes(value, path)
      if (bytes.length !== (type.size ?? bytes.length)) throw new ValueError(path, `expected ${type.size ?? 0} bytes`)
      return bytes
    }
  }
}

function at<T>(path: Path, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw new ValueError(path, messageOf(error))
  }
}

/** From a payload to a checked copy with its defaults, in which each decimal has the spelling that a receiver gets. */
export const checked: Conversion = {
  scalar(type, value, path) {
    const plain = plainScalarOf(type, value, path)
    return type.logical ? type.logical.fromScalar(plain) : plain
  },
}

/** From a payload to what `avsc` writes. */
export const toAvsc: Conversion = {
  scalar(type, value, path) {
    const plain = plainScalarOf(type, value, path)
    return plain instanceof Uint8Array ? Buffer.from(plain) : plain
  },
  namesEachBranch: true,
}

/** From a default, as a schema spells it, to a payload. */
const fromDefault: Conversion = {
  scalar(type, value, path) {
    const { logical, ...plainType } = type
    const plain = plainScalarOf(plainType, scalarOfDefault(type, value, path), path)
    return logical ? at(path, () => logical.fromScalar(plain)) : plain
  },
  branchOf({ branches }, value, path) {
    const branch = branches.find((each) => isDefaultOf(each, value, path))
    if (branch === undefined) throw new ValueError(path, 'it fits no branch of the union')
    return [branch, value]
  },
  missing: (field, path) => defaultOf(field, [...path, field.name]),
}

function scalarOfDefault({ kind }: Scalar, value: unknown, path: Path): unknown {
  if (kind === 'long' && Number.isSafeInteger(value)) return BigInt(value as number)
  if (kind === 'long' && typeof value === 'number')
    throw new ValueError(path, 'expected an integer with all its digits')
  if (kind === 'float' || kind === 'double') {
    const isNumber = typeof value === 'bigint' || NOT_FINITE.includes(value)
    const number = checkDouble(isNumber ? Number(value) : value, path)
    return kind === 'float' ? Math.fround(number) : number
  }
  return (kind === 'bytes' || kind === 'fixed') && typeof value === 'string' ? Buffer.from(value, 'latin1') : value
}

function isDefaultOf(type: AvroType, value: unknown, path: Path): boolean {
  try {
    convert(type, value, fromDefault, path)
    return true
  } catch {
    return false
  }
}

/** A field's default as a payload holds it. Each call makes a new copy, which a handler may change. */
export function defaultOf(field: Field, path: Path = []): unknown {
  if (path.length > MAX_DEPTH) throw new ValueError([], 'a default holds itself')
  return convert(field.type, field.default, fromDefault, path)
}
