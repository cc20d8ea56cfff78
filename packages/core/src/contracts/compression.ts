import { gunzipSync, inflateSync } from 'node:zlib'
import { messageOf } from '../support/text.js'

/** Throws as soon as the output passes `maxBytes`, so that a small body cannot fill the memory. */
export function decompress(format: 'gzip' | 'deflate', body: Uint8Array, maxBytes: number): Buffer {
  try {
    return (format === 'gzip' ? gunzipSync : inflateSync)(body, { maxOutputLength: maxBytes })
  } catch (cause) {
    const isTooLarge = (cause as { code?: unknown }).code === 'ERR_BUFFER_TOO_LARGE'
    const problem = isTooLarge
      ? `expands past the size limit of ${maxBytes} bytes`
      : `is not ${format}: ${messageOf(cause)}`
    throw new Error(`the body ${problem}`, { cause })
  }
}

/**
 * Undoes a producer's content encoding. Spring adds the charset to it, as in `gzip:UTF-8`, and others name only a charset.
 * The body must also begin as the format does, since a service may have passed the header on with a plain body.
 */
export function withoutContentEncoding(body: Uint8Array, contentEncoding: string, maxBytes: number): Uint8Array {
  const [first = 0, second = 0] = body
  if (/\bgzip\b/i.test(contentEncoding) && first === 0x1f && second === 0x8b) return decompress('gzip', body, maxBytes)
  const hasZlibHeader = (first & 0x8f) === 0x08 && ((first << 8) | second) % 31 === 0
  return /\bdeflate\b/i.test(contentEncoding) && hasZlibHeader ? decompress('deflate', body, maxBytes) : body
}
