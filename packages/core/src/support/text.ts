import { inspect } from 'node:util'

/** One line about anything that was thrown. */
export function messageOf(error: unknown): string {
  if (typeof error === 'string') return error
  if (!(error instanceof Error)) return inspect(error, { depth: 1, breakLength: Infinity })
  // Node reports a refused connection to a name with several addresses as an AggregateError with no message.
  if (error.message === '' && error instanceof AggregateError) return error.errors.map(messageOf).join('; ')
  return error.message || error.name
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
