import { propagation, ROOT_CONTEXT, type Context, type TextMapGetter } from '@opentelemetry/api'
import { checkHeaders, MAX_HEADER_BYTES } from '../contracts/metadata.js'

type Headers = Readonly<Record<string, string>>

/** Half of the limit on a message's headers, so that a handler can pass `ctx.headers` on and still add its own. */
const MAX_ADDED_BYTES = MAX_HEADER_BYTES / 2

/** Go's clients capitalise names, and CloudEvents has an extension that prefixes them. */
const getter: TextMapGetter<Headers> = {
  keys: (headers) => Object.keys(headers),
  get(headers, field) {
    const value = valueOf(headers, field) ?? headers[`ce_${field}`] ?? headers[`ce-${field}`]
    return value !== undefined && value.length <= MAX_HEADER_BYTES ? value : undefined
  },
}

function valueOf(headers: Headers, field: string): string | undefined {
  const wanted = field.toLowerCase()
  for (const name in headers) if (name.toLowerCase() === wanted) return headers[name]
  return undefined
}

/** The context that a message carries, and nothing of the one that is active. */
export function extract(headers: Headers): Context {
  return propagation.extract(ROOT_CONTEXT, headers, getter)
}

/**
 * `headers` with those of the propagator's fields that they lack and have room for. Baggage goes last, so that
 * it never crowds out the trace.
 */
export function inject(context: Context, headers: Headers): Headers {
  const fields: Record<string, string> = {}
  propagation.inject(context, fields)
  const { baggage, ...others } = fields
  let added = 0
  for (const [name, value] of Object.entries(baggage === undefined ? others : { ...others, baggage })) {
    const bytes = name.length + Buffer.byteLength(value)
    if (added + bytes > MAX_ADDED_BYTES || valueOf(headers, name) !== undefined) continue
    const more = { ...headers, [name]: value }
    if (!areValid(more)) continue
    headers = more
    added += bytes
  }
  return headers
}

function areValid(headers: Headers): boolean {
  try {
    checkHeaders(headers)
    return true
  } catch {
    return false
  }
}
