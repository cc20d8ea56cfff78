/** Hides the credentials in a text. */
export type Redact = (text: string) => string

const SECRET_HEADER = /auth(?!or(?!i[sz]))|cookie|token|secret|passw|credential|jwt|(api|access|private).?key/i

/** A letter's headers, without the values of those that are named like a credential. */
export function redactedHeaders(headers: Readonly<Record<string, string>>, redact: Redact): [string, string][] {
  return Object.entries(headers).map(([name, value]) => [name, SECRET_HEADER.test(name) ? '***' : redact(value)])
}
