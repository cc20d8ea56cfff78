import type { Codec, DecodeContext } from '../../contracts/codec.js'
import { READ_JSON, type ContextWithReader } from '../../contracts/codecs.js'
import { withoutContentEncoding } from '../../contracts/compression.js'
import type { Contract } from '../../contracts/contract.js'
import { checkDepth } from '../../contracts/copy.js'
import { decodeJson, type Parsed } from '../../contracts/json.js'
import { NO_LONG_NUMBERS } from '../../contracts/numbers.js'
import { isThenable } from '../../support/async.js'
import type { Awaitable } from '../../support/sequencer.js'
import { checkEnvelope } from '../../transport/kit/structured-mode.js'
import { contentTypeOf, type Message } from '../../transport/spi/message.js'

/** The parts of a message that decide its payload. */
export type Content = Pick<Message, 'body' | 'headers' | 'contentType' | 'contentEncoding' | 'tombstone'>

/**
 * Decompresses and decodes a body. It is synchronous unless the codec is not, and throws or rejects if the body is
 * malformed or the codec is unavailable. `quoting`: further numbers of a JSON body to give as strings.
 */
export function readBody(
  { name, codec }: Pick<Contract, 'name' | 'codec'>,
  content: Content,
  maxBytes: number,
  quoting?: ReadonlySet<string>,
): Awaitable<Parsed> {
  if (content.tombstone) return { json: null, numbers: NO_LONG_NUMBERS }
  const body = plainBodyOf(content, maxBytes)
  checkEnvelope(content, body, codec !== undefined)
  if (codec === undefined) return decodeJson(body, quoting)
  return readWithCodec(codec, body, contextOf(name, content, body, maxBytes), quoting)
}

function readWithCodec(
  codec: Codec,
  body: Uint8Array,
  given: DecodeContext,
  quoting: ReadonlySet<string> | undefined,
): Awaitable<Parsed> {
  let numbers = NO_LONG_NUMBERS
  const context: ContextWithReader = {
    ...given,
    [READ_JSON](bytes) {
      const parsed = decodeJson(bytes, quoting)
      numbers = parsed.numbers
      return parsed.json
    },
  }
  const accept = (json: unknown): Parsed => {
    checkNesting(json, 0)
    return { json, numbers }
  }
  // A payload may share memory with the bytes that the codec got, and a handler that changes it must not change a retry.
  const decoded = codec.decode(Buffer.from(new Uint8Array(body).buffer), context)
  return isThenable(decoded) ? Promise.resolve(decoded).then(accept) : accept(decoded)
}

/** The bytes that a body takes once it is decompressed. A malformed one never becomes a payload, so it counts as it is. */
export function expandedSizeOf(
  { name, codec }: Pick<Contract, 'name' | 'codec'>,
  content: Content,
  maxBytes: number,
): number {
  try {
    const body = plainBodyOf(content, maxBytes)
    return codec?.expandedSize?.(body, contextOf(name, content, body, maxBytes)) ?? body.length
  } catch {
    return content.body.length
  }
}

function plainBodyOf({ body, contentEncoding }: Content, maxBytes: number): Uint8Array {
  return contentEncoding ? withoutContentEncoding(body, contentEncoding, maxBytes) : body
}

function contextOf(contract: string, content: Content, body: Uint8Array, maxBytes: number): DecodeContext {
  const decompressed = body !== content.body
  return { contract, maxBytes, contentType: contentTypeOf(content), decompressed, headers: { ...content.headers } }
}

function checkNesting(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return
  checkDepth(depth)
  for (const child of Array.isArray(value) ? value : Object.values(value)) checkNesting(child, depth + 1)
}
