import { ScalarType, type DescField, type DescMessage } from '@bufbuild/protobuf'
import type { CodecLayout } from '@waybill/core'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { isRequired } from './values.js'

const fieldSchema = z.object({
  number: z.int(),
  name: z.string(),
  /** A scalar's name, `enum`, `message` or `group`. */
  type: z.string(),
  /** The name of the enum or message. */
  of: z.string().optional(),
  /** `optional`, `required`, `repeated`, or a map with its key such as `map<string>`. */
  label: z.string(),
  oneof: z.string().optional(),
  default: z.string().optional(),
})

const definitionSchema = z.object({
  protobuf: z.string(),
  messages: z.record(z.string(), z.array(fieldSchema)),
  enums: z.record(z.string(), z.object({ open: z.boolean(), values: z.record(z.string(), z.int()) })),
})

type Field = z.infer<typeof fieldSchema>
type Definition = z.infer<typeof definitionSchema>

/** By a written type, the other types that read each of its values unchanged. */
const WIDER = new Map([
  ['int32', ['int64']],
  ['uint32', ['uint64', 'int64']],
  ['sint32', ['sint64']],
  ['string', ['bytes']],
  ['enum', ['int32', 'int64']],
])

/** `named`: whether a body names its message type, as it does through a registry. */
export function layoutOf(desc: DescMessage, { named }: { named: boolean }): CodecLayout {
  return {
    definition: definitionOf(desc),
    conflicts(writer, reader) {
      const [written, read] = [definitionSchema.safeParse(writer).data, definitionSchema.safeParse(reader).data]
      if (!written || !read) return ['only one of the two is Protobuf']
      if (!named || written.protobuf === read.protobuf) return conflictsOf(written, read)
      return [`the message is written as ${written.protobuf} and read as ${read.protobuf}`]
    },
  }
}

function definitionOf(root: DescMessage): Definition {
  const definition: Definition = { protobuf: root.typeName, messages: {}, enums: {} }
  const messages = new Set([root])
  for (const { typeName, fields } of messages) {
    definition.messages[typeName] = fields.map(fieldOf).sort((a, b) => a.number - b.number)
    for (const { message, enum: enumeration } of fields) {
      if (message) messages.add(message)
      if (!enumeration) continue
      const values = Object.fromEntries(enumeration.values.map(({ name, number }) => [name, number]))
      definition.enums[enumeration.typeName] = { open: enumeration.open, values }
    }
  }
  return definition
}

function fieldOf(field: DescField): Field {
  const { number, name, scalar, oneof, proto } = field
  const of = (field.message ?? field.enum)?.typeName
  const composite = 'delimitedEncoding' in field && field.delimitedEncoding ? 'group' : 'message'
  const type = scalar === undefined ? (field.enum ? 'enum' : composite) : ScalarType[scalar].toLowerCase()
  // An unset enum reads as its first value, which need not be 0 if the enum is closed.
  const first = field.fieldKind === 'enum' && !field.enum.open ? field.enum.values[0]?.name : undefined
  const fallback = proto.defaultValue || first
  return {
    number,
    name,
    type,
    ...(of && { of }),
    label: labelOf(field),
    ...(oneof && { oneof: oneof.name }),
    ...(fallback && { default: fallback }),
  }
}

function labelOf(field: DescField): string {
  if (field.fieldKind === 'map') return `map<${ScalarType[field.mapKey].toLowerCase()}>`
  if (field.fieldKind === 'list') return 'repeated'
  return isRequired(field) ? 'required' : 'optional'
}

function conflictsOf(writer: Definition, reader: Definition): string[] {
  const conflicts = new Set<string>()
  const compared = new Set<string>()

  function messages(writtenName: string, readName: string): void {
    if (compared.has(`${writtenName} ${readName}`)) return
    compared.add(`${writtenName} ${readName}`)
    const [written = [], read = []] = [writer.messages[writtenName], reader.messages[readName]]
    if (writtenName !== readName && namesOf(written) !== namesOf(read)) {
      conflicts.add(`a ${writtenName} is read as a ${readName}, which has other fields`)
      return
    }
    for (const field of read) {
      const report = (problem: string): unknown => conflicts.add(`${readName}.${field.name} ${problem}`)
      const namesake = written.find(({ name }) => name === field.name)
      const source = written.find(({ number }) => number === field.number)
      if (namesake && namesake !== source) {
        report(`is written as field ${namesake.number} and read as field ${field.number}`)
      }
      if (field.label === 'required' && source?.label !== 'required') report('is required, and may not be written')
      if (!source) continue
      for (const problem of problemsOf(source, field)) report(problem)
      const rival = read.find((other) => excludes(field, other) && mayCoexist(source, other.number, written))
      if (rival) report(`may be written beside ${rival.name}, and is read in one oneof with it`)
      if (source.type !== field.type || source.of === undefined || field.of === undefined) continue
      if (field.type === 'enum') enums(source.of, field.of)
      else messages(source.of, field.of)
    }
  }

  function enums(writtenName: string, readName: string): void {
    const [written, read] = [writer.enums[writtenName], reader.enums[readName]]
    if (writtenName !== readName && !isDeepStrictEqual(written?.values, read?.values)) {
      conflicts.add(`a ${writtenName} is read as a ${readName}, which has other values`)
      return
    }
    const numbers = new Map(Object.entries(read?.values ?? {}))
    for (const [name, number] of Object.entries(written?.values ?? {})) {
      const readAs = numbers.get(name) ?? number
      if (readAs !== number) conflicts.add(`${readName}.${name} is written as ${number} and read as ${readAs}`)
      else if (!read?.open && ![...numbers.values()].includes(number)) {
        conflicts.add(`${name} may be written, and the closed enum ${readName} lacks it`)
      }
    }
  }

  messages(writer.protobuf, reader.protobuf)
  return [...conflicts]
}

/** A type with a new name is taken for the same type only if nothing else is new. */
function namesOf(fields: readonly Field[]): string {
  return fields.map(({ name }) => name).join()
}

function problemsOf(written: Field, read: Field): string[] {
  const problems: string[] = []
  const isSingle = written.label === 'optional' || written.label === 'required'
  const fitsLabel = written.label === read.label || (isSingle && !read.label.startsWith('map'))
  const fitsType = written.type === read.type || WIDER.get(written.type)?.includes(read.type) === true
  if (!fitsLabel || !fitsType) {
    problems.push(`(field ${read.number}) is written as ${describe(written)} and read as ${describe(read)}`)
  } else if (written.label === 'optional' && read.label === 'optional' && written.default !== read.default) {
    problems.push(`has the default ${written.default ?? 'zero'} when written and ${read.default ?? 'zero'} when read`)
  }
  return problems
}

function describe({ label, type, of }: Field): string {
  return `${label === 'optional' ? '' : `${label} `}${of ?? type}`
}

/** Whether a reader keeps only one of two fields. Each pair counts once. */
function excludes(field: Field, other: Field): boolean {
  return field.oneof !== undefined && field.oneof === other.oneof && field.number < other.number
}

function mayCoexist(field: Field, otherNumber: number, written: readonly Field[]): boolean {
  const other = written.find(({ number }) => number === otherNumber)
  return other !== undefined && !excludes(field, other)
}
