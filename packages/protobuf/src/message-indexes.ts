import { fromBinary } from '@bufbuild/protobuf'
import { BinaryReader, BinaryWriter } from '@bufbuild/protobuf/wire'
import { FileDescriptorProtoSchema, type DescriptorProto } from '@bufbuild/protobuf/wkt'
import { MAX_DEPTH } from '@waybill/core/internal'

// Confluent's framing names a body's type by its position in the schema's file: [1, 0] is the first message nested in
// the second.

/** A message of a file, or the file with its package as the name. */
export interface Outline {
  name: string
  readonly nested: Outline[]
  /** The message that the compiler makes for a map. `implicit` if the file only says `map<...>`. */
  entry?: 'explicit' | 'implicit'
}

const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|[\w.]+|\S/g

/** A registry gives a `.proto` file as text. Some give the descriptor in base64, if that is what they were given. */
export function outlineOf(schema: string): Outline {
  if (/[;{]/.test(schema)) return outlineOfText(schema)
  const file = fromBinary(FileDescriptorProtoSchema, Buffer.from(schema, 'base64'))
  return { name: file.package, nested: file.messageType.map(outlineOfDescriptor) }
}

function outlineOfDescriptor({ name, nestedType, options }: DescriptorProto): Outline {
  return { name, nested: nestedType.map(outlineOfDescriptor), ...(options?.mapEntry && { entry: 'explicit' }) }
}

function outlineOfText(text: string): Outline {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token))
  const file: Outline = { name: '', nested: [] }
  // Any other block, such as an enum or the value of an option, is `undefined`.
  const open: (Outline | undefined)[] = [file]
  for (const [index, token] of tokens.entries()) {
    const scope = open.at(-1)
    const [keyword, name = ''] = [tokens[index - 2], tokens[index - 1]]
    if (token === '{') {
      const message = scope && keyword === 'message' ? { name, nested: [] } : undefined
      if (message) scope?.nested.push(message)
      open.push(message)
    } else if (token === '}') open.pop()
    else if (scope === undefined) continue
    else if (token === ';' && keyword === 'package' && scope === file) file.name = name
    else if (token === '<' && name === 'map') scope.nested.push({ name: '', nested: [], entry: 'implicit' })
    else if (token === 'true' && keyword === 'map_entry') scope.entry = 'explicit'
  }
  return file
}

/** Confluent's Java client counts the messages that the registry's text spells out, and so does Waybill. */
const isSpelledOut = ({ entry }: Outline): boolean => entry !== 'implicit'

/** Its Python client counts the entries of all maps, and its JavaScript client those of none. */
const COUNTINGS = [isSpelledOut, () => true, ({ entry }: Outline) => entry === undefined]

/** The full name of the message at `indexes`. Another counting applies only if the first finds no message. */
export function nameAt(file: Outline, indexes: readonly number[]): string | undefined {
  for (const counts of COUNTINGS) {
    const names = [file.name]
    let found: Outline | undefined = file
    for (const index of indexes) {
      found = found?.nested.filter(counts)[index]
      names.push(found?.name ?? '')
    }
    if (found && !found.entry) return names.filter(Boolean).join('.')
  }
  return undefined
}

export function indexesOf(scope: Outline, typeName: string, prefix = scope.name): number[] | undefined {
  for (const [index, message] of scope.nested.filter(isSpelledOut).entries()) {
    const name = prefix === '' ? message.name : `${prefix}.${message.name}`
    const rest = name === typeName ? [] : typeName.startsWith(`${name}.`) && indexesOf(message, typeName, name)
    if (rest) return [index, ...rest]
  }
  return undefined
}

/** A count and the indexes, all as zigzag varints. The usual [0] is one zero byte. */
export function writeIndexes(indexes: readonly number[]): Uint8Array {
  const writer = new BinaryWriter()
  for (const number of indexes.join() === '0' ? [0] : [indexes.length, ...indexes]) writer.sint32(number)
  return writer.finish()
}

export function readIndexes(body: Uint8Array): { indexes: number[]; rest: Uint8Array } {
  const reader = new BinaryReader(body)
  const next = (): number => {
    const number = reader.pos < reader.len ? reader.sint32() : -1
    if (number < 0) throw new Error('the message indexes after the schema id are missing or malformed')
    return number
  }
  const count = next()
  if (count > MAX_DEPTH) throw new Error(`the message indexes nest deeper than ${MAX_DEPTH} levels`)
  const indexes = count === 0 ? [0] : Array.from({ length: count }, next)
  return { indexes, rest: body.subarray(reader.pos) }
}
