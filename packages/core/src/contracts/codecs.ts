import { gzipSync } from 'node:zlib'
import { isThenable } from '../support/async.js'
import { parseOptions } from '../support/options.js'
import { codecSchema, type Codec, type CodecContext, type DecodeContext } from './codec.js'
import { decompress } from './compression.js'
import { decodeJson, encodeJson } from './json.js'

/**
 * The core's JSON reader, in the context that it gives a codec. It lets the core see the body's long numbers, also when
 * `json()` is inside another codec.
 */
export const READ_JSON = Symbol.for('waybill.read-json')

export type ContextWithReader = DecodeContext & { readonly [READ_JSON]?: (body: Uint8Array) => unknown }

const BASE64 = /^[\w+/-]*={0,2}$/

/** UTF-8 JSON, as a contract without a codec has it. It is for use inside another codec. */
export function json(): Codec {
  return {
    contentType: 'application/json',
    encode: (payload) => encodeJson(payload, 'unicode').body,
    decode: (body, { [READ_JSON]: read }: ContextWithReader) => (read ? read(body) : decodeJson(body).json),
  }
}

/** The bytes of `codec` as base64 text. It reads the URL-safe alphabet and line breaks too. Default: `json()`. */
export function base64(codec: Codec = json()): Codec {
  return wrapping('base64', 'text/plain', codec, {
    encode: (bytes) => Buffer.from(Buffer.from(bytes).toString('base64')),
    decode(body, { decompressed }) {
      const text = Buffer.from(body)
        .toString('latin1')
        .replace(/[\r\n]/g, '')
      // Node would skip what is not base64, and so make some other bytes of a damaged body.
      if (BASE64.test(text) && text.replace(/=+$/, '').length % 4 !== 1) return Buffer.from(text, 'base64')
      // On a broker that takes only text, a content encoding implies base64, and Waybill has undone both.
      if (decompressed) return body
      throw new Error('the body is not base64')
    },
  })
}

/** The bytes of `codec`, compressed. The size limit holds before and after. Default: `json()`. */
export function gzip(codec: Codec = json()): Codec {
  return wrapping('gzip', 'application/gzip', codec, {
    encode(bytes, { maxBytes }) {
      if (bytes.length <= maxBytes) return gzipSync(bytes)
      throw new Error(
        `it takes ${bytes.length} bytes before compression, and no receiver expands more than ${maxBytes}`,
      )
    },
    decode: (body, { maxBytes, decompressed }) => (decompressed ? body : decompress('gzip', body, maxBytes)),
  })
}

interface Conversions {
  encode(bytes: Uint8Array, context: CodecContext): Uint8Array
  decode(bytes: Uint8Array, context: DecodeContext): Uint8Array
}

function wrapping(name: string, contentType: string, inner: Codec, outer: Conversions): Codec {
  parseOptions(codecSchema, inner, `codec for ${name}()`)
  function unwrap(body: Uint8Array, context: DecodeContext): [Uint8Array, DecodeContext] {
    const bytes = outer.decode(body, context)
    return [
      bytes,
      {
        ...context,
        contentType: context.contentType === contentType ? inner.contentType : context.contentType,
        decompressed: context.decompressed === true && bytes === body,
      },
    ]
  }
  return {
    contentType,
    encode(payload, context) {
      const bytes = inner.encode(payload, context)
      const convert = (ready: Uint8Array): Uint8Array => outer.encode(ready, context)
      return isThenable(bytes) ? bytes.then(convert) : convert(bytes)
    },
    decode: (body, context) => inner.decode(...unwrap(body, context)),
    expandedSize(body, context) {
      const [bytes, innerContext] = unwrap(body, context)
      return inner.expandedSize?.(bytes, innerContext) ?? bytes.length
    },
    fromJson: inner.fromJson?.bind(inner),
    toJson: inner.toJson?.bind(inner),
    layout: {
      definition: { contentType: inner.contentType, inner: inner.layout?.definition ?? null },
      conflicts(writer, reader) {
        const [written, read] = [writer, reader] as [Wrapped, Wrapped]
        if (written.contentType !== read.contentType) {
          return [`inside the ${name}, ${written.contentType} is read as ${read.contentType}`]
        }
        return written.inner === null || read.inner === null
          ? []
          : (inner.layout?.conflicts(written.inner, read.inner) ?? [])
      },
    },
  }
}

interface Wrapped {
  readonly contentType: string
  readonly inner: unknown
}
