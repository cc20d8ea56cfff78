import { forEachValue, messageOf } from '@waybill/core/internal'
import { Input } from './input.js'
import {
  describe,
  logicalOf,
  namesBranch,
  type AvroType,
  type Collection,
  type EnumType,
  type Field,
  type RecordType,
  type Scalar,
} from './types.js'
import { defaultOf } from './values.js'

// `avsc` does not read the bodies. It trusts each count and length, replaces bad UTF-8, wraps ints around, and resolves
// a long to the first branch of a union that can approximate it.

/** How to read what one schema wrote as the payload of another, by the specification's rules of schema resolution. */
export interface Resolution {
  /** Why some or all bodies would be refused. */
  readonly conflicts: string[]
  readonly read: (body: Uint8Array, maxBytes: number) => unknown
}

type Read = (input: Input) => unknown

/** By a written kind, the others that may read it. */
const PROMOTIONS: Partial<Record<AvroType['kind'], AvroType['kind'][]>> = {
  int: ['long', 'double', 'float'],
  long: ['double', 'float'],
  float: ['double'],
  string: ['bytes'],
  bytes: ['string'],
}

/** The promotions that only some values survive. The others are refused, not rounded. */
const PARTIAL_PROMOTIONS = ['int float', 'long float', 'long double', 'bytes string']

export function resolve(writer: AvroType, reader: AvroType): Resolution {
  const conflicts = new Set<string>()
  const records = new Map<RecordType, Map<RecordType, Read>>()

  /** A conflict counts only for a body that meets it, since it may be in one branch of a union. */
  function refuse(place: string, problem: string): Read {
    conflicts.add(`${place} ${problem}`)
    return (input) => input.fail(`it ${problem}`)
  }

  function compile(written: AvroType, read: AvroType, place: string): Read {
    if (written.kind === 'union') {
      const branches = written.branches.map((branch) => compile(branch, read, place))
      return (input) => (branches[input.count()] ?? input.fail('the union has no such branch'))(input)
    }
    const target = bestMatch(written, read.kind === 'union' ? read.branches : [read])
    if (target === undefined) return refuse(place, `is written as ${describe(written)} and read as ${describe(read)}`)
    const value = compileMatch(written, target, place)
    if (read.kind !== 'union' || !namesBranch(read) || target.kind === 'null') return value
    return (input) => ({ [target.name]: input.child(target.name, value) })
  }

  function compileMatch(written: Exclude<AvroType, { kind: 'union' }>, read: AvroType, place: string): Read {
    switch (written.kind) {
      case 'record':
        return record(written, read as RecordType)
      case 'enum':
        return enumeration(written, read as EnumType, place)
      case 'array':
        return array(compile(written.items, (read as Collection).items, `an item of ${place}`))
      case 'map':
        return map(compile(written.items, (read as Collection).items, `a value of ${place}`))
      default:
        if (PARTIAL_PROMOTIONS.includes(`${written.kind} ${read.kind}`)) {
          conflicts.add(`${place} is written as ${written.kind} and read as ${read.kind}, which cannot hold each value`)
        }
        return scalar(written, read as Scalar)
    }
  }

  function enumeration(written: EnumType, read: EnumType, place: string): Read {
    const known = new Set(read.symbols)
    const symbols = written.symbols.map((symbol): Read => {
      const result = known.has(symbol) ? symbol : read.default
      return result === undefined ? refuse(place, `is written as ${symbol}, which ${read.name} lacks`) : () => result
    })
    return (input) => (symbols[input.count()] ?? input.fail(`${written.name} has no such symbol`))(input)
  }

  function record(written: RecordType, read: RecordType): Read {
    const byReader = records.get(written) ?? new Map<RecordType, Read>()
    const known = byReader.get(read)
    if (known) return known
    // A step without `kept` reads a field that only the writer has.
    const steps: { name: string; kept: boolean; read: Read }[] = []
    const result: Read = (input) => {
      input.expand(1)
      const entries: [string, unknown][] = []
      for (const step of steps) {
        const value = input.child(step.name, step.read)
        if (step.kept) entries.push([step.name, value])
      }
      return Object.fromEntries(entries)
    }
    // The record may hold itself, so its reader is known before its fields are compiled.
    records.set(written, byReader.set(read, result))
    const unread = new Set(read.fields.values())
    for (const { name, type } of written.fields.values()) {
      const isRenamed = (field: Field): boolean => field.aliases.includes(name) && !written.fields.has(field.name)
      const field = read.fields.get(name) ?? [...unread].find(isRenamed)
      if (field) unread.delete(field)
      const step = field ? compile(type, field.type, `${read.name}.${field.name}`) : skipper(type)
      steps.push({ name: field?.name ?? name, kept: field !== undefined, read: step })
    }
    for (const field of unread) {
      const lacking = (): Read => refuse(`${read.name}.${field.name}`, 'is not written, and has no default')
      steps.push({ name: field.name, kept: true, read: field.default === undefined ? lacking() : fallback(field) })
    }
    return result
  }

  const root = compile(writer, reader, 'the payload')
  return {
    conflicts: [...conflicts],
    read(body, maxBytes) {
      const input = new Input(body, maxBytes)
      const value = root(input)
      if (input.remaining > 0) throw new Error(`${input.remaining} bytes follow the end of the payload`)
      return value
    },
  }
}

/** The reader's type for a written one. A match of the same kind and name comes before an alias or a promotion. */
function bestMatch(written: AvroType, candidates: readonly AvroType[]): AvroType | undefined {
  const fitting = candidates.filter((read) => meansTheSame(written, read))
  const ofKind = fitting.filter((read) => read.kind === written.kind && sizeOf(read) === sizeOf(written))
  return (
    ofKind.find(({ name }) => name === written.name) ??
    ofKind.find(({ aliases }) => aliases.includes(written.name)) ??
    ofKind.find(({ name }) => unqualified(name) === unqualified(written.name)) ??
    PROMOTIONS[written.kind]?.flatMap((kind) => fitting.filter((read) => read.kind === kind))[0]
  )
}

/**
 * Either side may leave out the other's logical type. But a decimal needs the writer's scale, and its bytes are no text,
 * though those of 0.49 spell `1`.
 */
function meansTheSame(written: AvroType, read: AvroType): boolean {
  const [from, to] = [logicalOf(written), logicalOf(read)]
  if (from?.name === 'decimal' && read.kind === 'string') return false
  if (from === undefined || to === undefined) return to?.name !== 'decimal'
  return from.name === to.name && from.scale === to.scale && (from.precision ?? 0) <= (to.precision ?? 0)
}

function sizeOf(type: AvroType): number | undefined {
  return type.kind === 'fixed' ? type.size : undefined
}

function unqualified(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1)
}

function array(item: Read): Read {
  return (input) => {
    const items: unknown[] = []
    input.items(() => items.push(input.child(items.length, item)))
    return items
  }
}

function map(item: Read): Read {
  return (input) => {
    const entries: [string, unknown][] = []
    input.items(() => {
      const key = input.string()
      entries.push([key, input.child(key, item)])
    })
    return Object.fromEntries(entries)
  }
}

function fallback(field: Field): Read {
  let size = 0
  forEachValue(defaultOf(field), (value) => (size += value instanceof Uint8Array ? 1 + value.length : 1))
  return (input) => (input.expand(size), defaultOf(field))
}

function scalar(written: Scalar, read: Scalar): Read {
  const { logical } = read
  const plain = plainScalar(written, read.kind)
  if (logical === undefined) return plain
  return (input) => {
    const value = plain(input)
    try {
      return logical.fromScalar(value)
    } catch (error) {
      return input.fail(messageOf(error))
    }
  }
}

function plainScalar({ kind, size }: Scalar, target: Scalar['kind']): Read {
  switch (kind) {
    case 'null':
      return (input) => (input.expand(1), null)
    case 'bytes':
    case 'string':
      return target === 'string' ? (input) => input.string() : (input) => new Uint8Array(input.take(input.count()))
    case 'fixed':
      return (input) => (input.expand(size === 0 ? 1 : 0), new Uint8Array(input.take(size ?? 0)))
    case 'int':
    case 'long':
      if (target === kind) return (input) => input[kind]()
      if (target === 'long') return (input) => BigInt(input.int())
      return (input) => {
        const integer = input[kind]()
        const number = target === 'float' ? Math.fround(Number(integer)) : Number(integer)
        return BigInt(number) === BigInt(integer) ? number : input.fail(`a ${target} would round the written ${kind}`)
      }
    default:
      return (input) => input[kind]()
  }
}

/** Passes over a value that the reader has no use for, and so does not judge its text or its logical type. */
function skipper(type: AvroType): Read {
  return (input) => skip(type, input)
}

function skip(type: AvroType, input: Input): void {
  switch (type.kind) {
    case 'record':
      input.expand(1)
      for (const field of type.fields.values()) input.child(field.name, skipper(field.type))
      return
    case 'array':
    case 'map':
      input.items(() => {
        if (type.kind === 'map') input.take(input.count())
        input.child('*', skipper(type.items))
      })
      return
    case 'union':
      skip(type.branches[input.count()] ?? input.fail('the union has no such branch'), input)
      return
    case 'enum':
      input.count()
      return
    default:
      plainScalar(type, type.kind === 'string' ? 'bytes' : type.kind)(input)
  }
}
