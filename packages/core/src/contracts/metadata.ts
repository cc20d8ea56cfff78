/** AMQP holds a message id in 255 bytes. Keys get the same limit. */
const MAX_IDENTIFIER_BYTES = 255
export const MAX_HEADER_BYTES = 8192
export const MAX_HEADERS = 64

/** The most of an error's text that a dead letter keeps. */
export const MAX_ERROR_BYTES = 2048

/**
 * The bytes that an adapter keeps free under its broker's size limit. The largest metadata of a dead letter fit in
 * them, even with every byte percent-encoded.
 */
export const METADATA_RESERVE_BYTES = 64 * 1024

const HEADER_NAME = /^\w[\w.-]{0,127}$/

/** Names that CloudEvents or one of the brokers gives a meaning to. All are refused everywhere, to stay portable. */
const RESERVED_HEADER =
  /^(ce[-_].*|nats-.*|content-type|b?cc|x-((first-|last-)?death(-.*)?|delivery-count|acquired-count|stream-.*))$/i

export function isReservedHeader(name: string): boolean {
  return RESERVED_HEADER.test(name)
}

/** The header in which a producer says how it compressed the body. */
export const CONTENT_ENCODING = 'content-encoding'

export function isContentEncoding(name: string): boolean {
  return name.length === CONTENT_ENCODING.length && name.toLowerCase() === CONTENT_ENCODING
}

/** Returns an id or key, or throws if some broker could not carry it. */
export function checkIdentifier(value: unknown, what: string): string {
  if (typeof value !== 'string') throw new Error(`the ${what} must be a string, not ${typeof value}`)
  if (value === '') throw new Error(`the ${what} is empty`)
  if (!value.isWellFormed()) throw new Error(`the ${what} is not valid Unicode`)
  if (3 * value.length > MAX_IDENTIFIER_BYTES && Buffer.byteLength(value) > MAX_IDENTIFIER_BYTES) {
    throw new Error(`the ${what} is longer than ${MAX_IDENTIFIER_BYTES} bytes`)
  }
  return value
}

/** What a header counts towards `MAX_HEADER_BYTES`. */
export function headerSize(name: string, value: string): number {
  return Buffer.byteLength(name) + Buffer.byteLength(value)
}

/** Throws if some broker could not carry these headers. It never repeats a value, which may be a secret. */
export function checkHeaders(headers: Readonly<Record<string, unknown>>): void {
  const entries = Object.entries(headers)
  if (entries.length > MAX_HEADERS) throw new Error(`there are more than ${MAX_HEADERS} headers`)
  let bytes = 0
  for (const [name, value] of entries) {
    if (!HEADER_NAME.test(name)) {
      const rule = 'a letter, digit or "_", then up to 127 letters, digits, "_", "." or "-"'
      throw new Error(`the header name ${JSON.stringify(name.slice(0, 128))} is not ${rule}`)
    }
    if (isReservedHeader(name)) throw new Error(`the header name "${name}" is reserved`)
    if (typeof value !== 'string' || !value.isWellFormed()) {
      throw new Error(`the header "${name}" must be a string of valid Unicode`)
    }
    bytes += headerSize(name, value)
  }
  if (bytes > MAX_HEADER_BYTES) throw new Error(`the headers take more than ${MAX_HEADER_BYTES} bytes`)
}
