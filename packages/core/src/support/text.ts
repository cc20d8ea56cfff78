import { inspect } from 'node:util'

/** The message of anything that was thrown, without an error's other fields, which can hold secrets. It never throws. */
export function messageOf(error: unknown): string {
  try {
    return describe(error)
  } catch {
    return 'an error that cannot be read'
  }
}

function describe(error: unknown): string {
  if (typeof error === 'string') return error
  const { message, name, errors } = Object(error) as { message?: unknown; name?: unknown; errors?: unknown }
  // Node reports a refused connection to a name with several addresses as an AggregateError with no message.
  if (message === '' && name === 'AggregateError' && Array.isArray(errors)) return errors.map(messageOf).join('; ')
  // Where there is a message, the other fields stay out: they can hold a client's configuration.
  const text = (message === '' ? name : message) ?? error
  return typeof text === 'string' ? text : inspect(text, { depth: 1, breakLength: Infinity })
}

/** The longest start of `text` that fits in `maxBytes` of UTF-8, as valid Unicode. */
export function truncate(text: string, maxBytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes))
  return text.slice(0, read).toWellFormed()
}

/** Spells each UTF-16 unit that `units` matches as a JSON escape. */
export function escapeUnits(text: string, units: RegExp): string {
  return text.replace(units, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** A property path as code would write it: `items[2].price`. */
export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .replace(/^\./, '')
}
