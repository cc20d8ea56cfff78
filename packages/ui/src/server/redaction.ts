import { redactorOf } from '@waybill/operator'

/** Hides the credentials in a text. */
export type Redact = (text: string) => string

const SECRET_HEADER = /auth(?!or(?!i[sz]))|cookie|token|secret|passw|credential|jwt|(api|access|private).?key/i

const SECRET_NAME = '(?:password|passwd|pwd|secret|token|api[_-]?key)'

/** An error often quotes the request that failed. Each of these matches the value alone. */
const QUOTED_SECRETS = [
  /(?<=\bauthorization["']?: ?["']?(?:basic|bearer|token) )[^\s"']+/gi,
  /(?<=\bBearer )(?=[\w~+/-]*[\d.]\w)[^\s"']+/g,
  new RegExp(`(?<=${SECRET_NAME}=["']?)[^\\s"'&;]+`, 'gi'),
  new RegExp(`(?<=${SECRET_NAME}": ?")[^"]+`, 'gi'),
]

/** Hides what the command does, and what a text itself marks as a credential. */
export function redactorWith(env: NodeJS.ProcessEnv): Redact {
  const redact = redactorOf(env)
  return (text) => QUOTED_SECRETS.reduce((rest, secret) => rest.replace(secret, '***'), redact(text))
}

/** A letter's headers, without the values of those that are named like a credential. */
export function redactedHeaders(headers: Readonly<Record<string, string>>, redact: Redact): [string, string][] {
  return Object.entries(headers).map(([name, value]) => [name, SECRET_HEADER.test(name) ? '***' : redact(value)])
}
