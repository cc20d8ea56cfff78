import type { CodecLayout } from '@waybill/core'
import { z } from 'zod'
import { parse } from './parse.js'
import { describe, logicalOf, type AvroType, type RecordType } from './types.js'

const definitionSchema = z.object({ avro: z.unknown().nonoptional() })

/** `conflictsOf` is the rule: `misreadings` for bare bytes, and resolution where a registry gives the writer's schema. */
export function layoutOf(type: AvroType, conflictsOf: (writer: AvroType, reader: AvroType) => string[]): CodecLayout {
  return {
    definition: { avro: schemaOf(type, new Set()) },
    conflicts(writer, reader) {
      const [written, read] = [writer, reader].map((each) => definitionSchema.safeParse(each).data)
      if (!written || !read) return ['only one of the two is Avro']
      return conflictsOf(parse(JSON.stringify(written.avro)).type, parse(JSON.stringify(read.avro)).type)
    },
  }
}

/** A whole schema in one piece, without comments and other attributes that decide nothing. */
function schemaOf(type: AvroType, defined: Set<string>): unknown {
  if (type.kind === 'union') return type.branches.map((branch) => schemaOf(branch, defined))
  if (type.kind === 'array') return { type: 'array', items: schemaOf(type.items, defined) }
  if (type.kind === 'map') return { type: 'map', values: schemaOf(type.items, defined) }
  const { name: logicalType, precision, scale } = logicalOf(type) ?? {}
  const logical = { ...(logicalType && { logicalType }), ...(precision && { precision, scale }) }
  if (type.kind !== 'record' && type.kind !== 'enum' && type.kind !== 'fixed') {
    return logicalType ? { type: type.kind, ...logical } : type.kind
  }
  // A leading dot keeps a name without a namespace from taking that of its record.
  const name = type.name.includes('.') ? type.name : `.${type.name}`
  if (defined.has(name)) return name
  defined.add(name)
  const named = { type: type.kind, name, ...aliasesOf(type) }
  if (type.kind === 'enum') return { ...named, symbols: type.symbols, ...(type.default && { default: type.default }) }
  if (type.kind !== 'record') return { ...named, size: type.size, ...logical }
  const fields = Array.from(type.fields.values(), (field) => ({
    name: field.name,
    ...aliasesOf(field),
    type: schemaOf(field.type, defined),
    ...(field.default !== undefined && { default: withoutBigints(field.default) }),
  }))
  return { ...named, fields }
}

function aliasesOf({ aliases }: { readonly aliases: readonly string[] }): object {
  return aliases.length > 0 ? { aliases } : {}
}

/** A snapshot is JSON, and only whether there is a default matters to it. So one beyond 2^53 is cut down to that. */
function withoutBigints(value: unknown): unknown {
  const safe = (integer: bigint): number => Math.sign(Number(integer)) * Number.MAX_SAFE_INTEGER
  return JSON.parse(JSON.stringify(value, (_, each: unknown) => (typeof each === 'bigint' ? safe(each) : each)))
}

/** Why `reader` would misread or refuse the bare bytes of `writer`. They hold no names or tags, only values in order. */
export function misreadings(writer: AvroType, reader: AvroType): string[] {
  const problems = new Set<string>()
  const compared = new Set<string>()

  function compare(written: AvroType, read: AvroType, place: string): void {
    const report = (from: string, to: string): unknown =>
      problems.add(`${place} is written as ${from} and read as ${to}`)
    if (written.kind === 'record' && read.kind === 'record') return records(written, read)
    if (written.kind === 'enum' && read.kind === 'enum') {
      const index = written.symbols.findIndex((symbol, each) => symbol !== read.symbols[each])
      if (index >= 0) report(written.symbols[index] ?? '', read.symbols[index] ?? 'no symbol')
    } else if (written.kind === 'union' && read.kind === 'union') {
      for (const [index, branch] of written.branches.entries()) {
        const other = read.branches[index]
        // Two records with the same fields can still mean different things.
        const moved = other?.name !== branch.name && read.branches.some(({ name }) => name === branch.name)
        if (other && !moved) compare(branch, other, place)
        else report(describe(branch), other ? describe(other) : 'no branch')
      }
    } else if ('items' in written && 'items' in read && written.kind === read.kind) {
      compare(written.items, read.items, `${read.kind === 'array' ? 'an item' : 'a value'} of ${place}`)
    } else if (encodingOf(written) !== encodingOf(read)) report(describe(written), describe(read))
  }

  function records(written: RecordType, read: RecordType): void {
    if (compared.has(`${written.name} ${read.name}`)) return
    compared.add(`${written.name} ${read.name}`)
    const [from, to] = [[...written.fields.values()], [...read.fields.values()]]
    for (let index = 0; index < Math.max(from.length, to.length); index++) {
      const [source, field] = [from[index], to[index]]
      if (source && field && [field.name, ...field.aliases].includes(source.name)) {
        compare(source.type, field.type, `${read.name}.${field.name}`)
        continue
      }
      const [a, b] = [source?.name ?? 'nothing', field?.name ?? 'nothing']
      problems.add(`field ${index + 1} of ${read.name} is written as ${a} and read as ${b}`)
      return
    }
  }

  compare(writer, reader, 'the payload')
  return [...problems]
}

/** All that decides a scalar's bytes and their meaning. */
function encodingOf(type: AvroType): string {
  const { name, precision, scale } = logicalOf(type) ?? {}
  return [type.kind, type.kind === 'fixed' && type.size, name, precision, scale].join()
}
