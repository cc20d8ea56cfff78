import { BinaryReader, BinaryWriter } from '@bufbuild/protobuf/wire'
import { MAX_DEPTH } from '@waybill/core/internal'
import type { Outline } from './outline.js'

// Confluent's framing names a body's type by its position in the schema's file: [1, 0] is the first message nested in
// the second.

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
