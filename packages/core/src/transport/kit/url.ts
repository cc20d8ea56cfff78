import { unescape } from 'node:querystring'
import { z } from 'zod'
import { parseOptions } from '../../support/options.js'

/** A broker's URL in parts, percent-decoded. */
export interface BrokerUrl {
  /** In lower case, without `://`. */
  readonly scheme: string
  readonly username: string | undefined
  readonly password: string | undefined
  /** Each is `host` or `host:port`. */
  readonly hosts: readonly string[]
  /** Without its first slash. */
  readonly path: string
  /** Whole numbers are numbers, ready for an options schema. */
  readonly query: Readonly<Record<string, string | number>>
}

// Node's URL takes neither a list of hosts nor a raw "/" in a password, and its error carries the whole input.
// The credentials reach to the last "@", so that no part of a password is ever taken for a host and shown.
const SHAPE =
  /^(?<scheme>[a-z][a-z0-9+.-]*):\/\/(?:(?<credentials>.*)@)?(?<hosts>[^/?]*)(?:\/(?<path>[^?]*))?(?:\?(?<query>.*))?$/is

const AMBIGUOUS =
  'it is unclear where the credentials end and the host begins. Percent-encode each "@" in the path or query as %40, ' +
  'and each "@", "/", "?" or "#" in the user name or password as %40, %2F, %3F or %23'

/** Whether the last "@" could also belong to a path or query, so that what follows it is not the host. */
function isAmbiguous(url: string): boolean {
  const credentials = SHAPE.exec(url)?.groups?.credentials ?? ''
  if (!/[/?#]/.test(credentials)) return false
  // An AWS secret often has a raw "/". What follows the ":" is then no port, so it can only be a password.
  const startsAsLogin = /^[^:@/?#[]*:(?!\d+[,/?#])/.test(credentials)
  const holdsHostOrQuery = /@.*[/?#]|\?.*=/s.test(credentials)
  return !startsAsLogin || holdsHostOrQuery
}

/** Credentials after a host and a comma. `a,u:p@b` counts too, though `a,u` could be a user's name. */
const LATER_CREDENTIALS = /(@|^[^:]*:\/\/)([\w.-]+|\[[\da-f:.]+\])(:\d+)?,.*@/is

const DIFFERENT_CREDENTIALS =
  'the hosts must share their credentials: give those once, before the first host. ' +
  'Percent-encode each "@" or "," in a user name or password as %40 or %2C'

/** Turns `u:p@a,u:p@b`, as NATS's own tools take it, into `u:p@a,b`. Those tools also repeat the scheme. */
function withoutRepeats(url: string): string {
  const [start, credentials = ''] = /^[^:]*:\/\/([^@]*@)?/.exec(url) ?? []
  if (start === undefined) return url
  return start + url.slice(start.length).replaceAll(`,${start}`, ',').replaceAll(`,${credentials}`, ',')
}

const host = z
  .string()
  .regex(/^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i, { error: 'expected host or host:port', abort: true })
  .refine((text) => {
    const port = Number(/:(\d+)$/.exec(text)?.[1] ?? 1)
    return port >= 1 && port <= 65_535
  }, 'the port must be from 1 to 65535')

const brokerUrl = z
  .string()
  .trim()
  .max(8192, { abort: true })
  .regex(SHAPE, 'expected scheme://host or scheme://host:port')
  .overwrite(withoutRepeats)
  .refine((url) => !isAmbiguous(url), AMBIGUOUS)
  .refine((url) => !LATER_CREDENTIALS.test(url), DIFFERENT_CREDENTIALS)
  .transform(split)
  .pipe(z.looseObject({ hosts: z.array(host) }) as unknown as z.ZodType<BrokerUrl, BrokerUrl>)

function split(url: string): BrokerUrl {
  const { scheme = '', credentials, hosts = '', path = '', query } = SHAPE.exec(url)?.groups ?? {}
  const [username, ...password] = credentials?.split(':') ?? []
  const parameters = [...new URLSearchParams(query)].map(
    ([name, value]) => [name, /^\d+$/.test(value) ? Number(value) : value] as const,
  )
  return {
    scheme: scheme.toLowerCase(),
    username: username === undefined ? undefined : unescape(username),
    password: password.length === 0 ? undefined : unescape(password.join(':')),
    hosts: hosts === '' ? [] : hosts.split(','),
    path: unescape(path),
    query: Object.fromEntries(parameters),
  }
}

/** Throws `INVALID_URL`, without repeating the URL. */
export function parseBrokerUrl(url: string): BrokerUrl {
  return parseOptions(brokerUrl, url, 'broker URL', 'INVALID_URL')
}

/** The zod schema of one `host` or `host:port`. */
export const hostSchema: z.ZodType<string, string> = host
