import { fromBinary, ScalarType, type DescField, type DescMessage } from '@bufbuild/protobuf'
import {
  FieldDescriptorProto_Label,
  FileDescriptorProtoSchema,
  type DescriptorProto,
  type FieldDescriptorProto,
} from '@bufbuild/protobuf/wkt'

/** As much as Waybill needs of a message in a registry's file, or of the file, with its package as the name. */
export interface Outline {
  name: string
  readonly nested: Outline[]
  readonly fields: Map<number, Declaration>
  /** The message that the compiler makes for a map. `implicit` if the file only says `map<...>`. */
  entry?: 'explicit' | 'implicit'
}

interface Declaration {
  readonly name: string
  /** With `repeated` if it is, and without the package. */
  readonly type: string
}

const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|[\w.]+|\S/g

/** A numeric type, and its encoding. Types that differ only in width read each other's values, or refuse them. */
const NUMBER = /(?<=^|^repeated )([us]?int|s?fixed|float|double|bool)(?:32|64)?$/

const empty = (name: string): Outline => ({ name, nested: [], fields: new Map() })

/** A registry gives a `.proto` file as text. Some give the descriptor in base64, if that is what they were given. */
export function outlineOf(schema: string): Outline {
  if (/[;{]/.test(schema)) return outlineOfText(schema)
  const file = fromBinary(FileDescriptorProtoSchema, Buffer.from(schema, 'base64'))
  return { ...empty(file.package), nested: file.messageType.map(outlineOfDescriptor) }
}

function outlineOfDescriptor({ name, nestedType, field, options }: DescriptorProto): Outline {
  return {
    name,
    nested: nestedType.map(outlineOfDescriptor),
    fields: new Map(field.map((each) => [each.number, declarationOf(each)])),
    ...(options?.mapEntry && { entry: 'explicit' }),
  }
}

function declarationOf({ name, label, type, typeName }: FieldDescriptorProto): Declaration {
  const scalar = (ScalarType as Record<number, string>)[type]?.toLowerCase()
  return declaration(label === FieldDescriptorProto_Label.REPEATED, typeName || (scalar ?? ''), name)
}

function declaration(isRepeated: boolean, type: string, name: string): Declaration {
  return { name, type: (isRepeated ? 'repeated ' : '') + type.slice(type.lastIndexOf('.') + 1) }
}

function outlineOfText(text: string): Outline {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token))
  const file = empty('')
  // A oneof is part of its message. Any other block, such as an enum or the value of an option, is `undefined`.
  const open: (Outline | undefined)[] = [file]
  for (const [index, token] of tokens.entries()) {
    const scope = open.at(-1)
    const before = (count: number): string => tokens[index - count] ?? ''
    if (token === '{') {
      const message = scope && before(2) === 'message' ? empty(before(1)) : undefined
      if (message) scope?.nested.push(message)
      open.push(before(2) === 'oneof' ? scope : message)
    } else if (token === '}') open.pop()
    else if (scope === undefined) continue
    else if (token === ';' && before(2) === 'package' && scope === file) file.name = before(1)
    else if (token === '<' && before(1) === 'map') scope.nested.push({ ...empty(''), entry: 'implicit' })
    else if (token === 'true' && before(2) === 'map_entry') scope.entry = 'explicit'
    else if (before(1) === '=' && /^(?!option )([\w.]+|>) \w+ \d/.test(`${before(3)} ${before(2)} ${token}`)) {
      // A group's field has the group's name in lower case.
      const [type, name] = before(3) === 'group' ? [before(2), before(2).toLowerCase()] : [before(3), before(2)]
      scope.fields.set(Number(token), declaration(before(4) === 'repeated', type, name))
    }
  }
  return file
}

/** The first field of `root`, or of a message in it, that these files lack or declare otherwise. */
export function undeclaredField(root: DescMessage, files: readonly Outline[]): DescField | undefined {
  for (const [field, outline] of fieldsIn(root, files)) {
    const [own, found] = [declarationOf(field.proto), outline.fields.get(field.number)]
    const isMap = field.fieldKind === 'map' && found?.type === '>'
    if (found?.name !== own.name || (found.type !== own.type && !isMap)) return field
  }
  return undefined
}

/** Why `root` would read another value than a writer with these files wrote, though the bytes are valid for both. */
export function misreading(root: DescMessage, files: readonly Outline[]): string | undefined {
  for (const [field, { fields }] of fieldsIn(root, files)) {
    const name = `${field.parent.typeName}.${field.name}`
    const number = [...fields].find(([, each]) => each.name === field.name)?.[0] ?? field.number
    if (number !== field.number) return `${name} is written as field ${number} and read as field ${field.number}`
    const [written, read] = [fields.get(number), declarationOf(field.proto)].map((each) =>
      NUMBER.exec(each?.type ?? ''),
    )
    if (!written || !read || written[1] === read[1] || (written[0] === 'uint32' && read[0] === 'int64')) continue
    return `${name} is written as ${written[0]} and read as ${read[0]}`
  }
  return undefined
}

/** Each field of `root` and of the messages in it, with its message as these files have it. */
function* fieldsIn(root: DescMessage, files: readonly Outline[]): Generator<[DescField, Outline]> {
  const outlines = new Map<string, Outline>()
  const index = (scope: Outline, name: string): void => {
    outlines.set(name, scope)
    for (const each of scope.nested) index(each, name === '' ? each.name : `${name}.${each.name}`)
  }
  for (const file of files) index(file, file.name)
  const messages = new Set([root])
  for (const { typeName, fields } of messages) {
    // The registry has some files built in, and gives no text for them.
    const outline = outlines.get(typeName)
    if (outline === undefined) continue
    for (const field of fields) {
      yield [field, outline]
      if (field.message) messages.add(field.message)
    }
  }
}
