import { unescape } from 'node:querystring'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { WaybillError } from '../../support/errors.js'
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
  /** Whole numbers are numbers, ready for an options schema. A parameter that is repeated has its last value. */
  readonly query: Readonly<Record<string, string | number>>
  /** All the values of each repeated parameter, in order. Absent if none is repeated. */
  readonly repeated?: Readonly<Record<string, readonly string[]>>
}

// Node's URL takes neither a list of hosts nor a raw "/" in a password, and its error carries the whole input.
// The credentials reach to the last "@", so that no part of a password is ever taken for a host and shown.
const SHAPE =
  /^(?<scheme>[a-z][\w+.-]*):\/\/(?:(?<credentials>.*)@)?(?<hosts>[^/?]*)(?:\/(?<path>[^?]*))?(?:\?(?<query>.*))?$/is

/** Between two URLs of a list: a comma, Celery's semicolon, or white space alone. */
const BETWEEN_URLS = /(?<![\s,;])(?:\s*[,;]\s*|\s+)(?=[a-z][\w+.-]*:\/\/)/i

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

/** Turns `u:p@a,u:p@b`, as NATS's own tools take it, into `u:p@a,b`. */
function withoutRepeats(url: string): string {
  const [start, credentials = ''] = /^[^:]*:\/\/([^@]*@)?/.exec(url) ?? []
  if (start === undefined) return url
  return start + url.slice(start.length).replaceAll(`,${credentials}`, ',')
}

const host = z
  .string()
  .regex(/^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i, {
    error: 'expected host or host:port, with an IPv6 address in brackets',
    abort: true,
  })
  .refine((text) => {
    const port = Number(/:(\d+)$/.exec(text)?.[1] ?? 1)
    return port >= 1 && port <= 65_535
  }, 'the port must be from 1 to 65535')

const urlList = z
  .string()
  .trim()
  .max(8192)
  .transform((list) => list.split(BETWEEN_URLS))

const oneUrl = z
  .string()
  .regex(SHAPE, 'expected scheme://host or scheme://host:port')
  .overwrite(withoutRepeats)
  .refine((url) => !isAmbiguous(url), AMBIGUOUS)
  .refine((url) => !LATER_CREDENTIALS.test(url), DIFFERENT_CREDENTIALS)
  .transform(split)
  .pipe(z.looseObject({ hosts: z.array(host) }) as unknown as z.ZodType<BrokerUrl, BrokerUrl>)

function split(url: string): BrokerUrl {
  const { scheme = '', credentials, hosts = '', path = '', query } = SHAPE.exec(url)?.groups ?? {}
  const [username, ...password] = credentials?.split(':') ?? []
  const given = new URLSearchParams(query)
  // Digits that a number would not give back, such as a file named 007, stay text.
  const parameters = [...given].map(
    ([name, value]) => [name, /^(0|[1-9]\d{0,14})$/.test(value) ? Number(value) : value] as const,
  )
  const repeated = [...new Set(given.keys())]
    .map((name) => [name, given.getAll(name)] as const)
    .filter(([, values]) => values.length > 1)
  return {
    scheme: scheme.toLowerCase(),
    username: username === undefined ? undefined : unescape(username),
    password: password.length === 0 ? undefined : unescape(password.join(':')),
    hosts: hosts === '' ? [] : splitHosts(hosts),
    path: unescape(path),
    query: Object.fromEntries(parameters),
    ...(repeated.length > 0 && { repeated: Object.fromEntries(repeated) }),
  }
}

/** Splits `a:1, b:2`, as Kafka's `bootstrap.servers` has it. */
export function splitHosts(list: string): string[] {
  return list.split(',').map((each) => each.trim())
}

/** What stands before the first host of a list, or after its last, counts for all. Any other difference is refused. */
function join(urls: readonly BrokerUrl[]): BrokerUrl {
  const [first, last] = [urls[0], urls.at(-1)] as [BrokerUrl, BrokerUrl]
  const { scheme, username, password } = first
  const refuse = (problem: string): never => {
    throw new WaybillError('INVALID_URL', `Invalid broker URL. ${problem}`)
  }
  for (const url of urls) {
    if (url.scheme !== scheme) refuse('the URLs of a list must share their scheme, so that all use TLS or none does')
    if (url.username !== undefined && (url.username !== username || url.password !== password)) {
      refuse(DIFFERENT_CREDENTIALS)
    }
    const hasOtherQuery = Object.keys(url.query).length > 0 && !isDeepStrictEqual(url.query, last.query)
    if (hasOtherQuery || (url.path !== '' && url.path !== last.path)) {
      refuse('the URLs of a list must share their path and query: give those once, after the last host')
    }
    if (urls.length > 1 && url.hosts.length === 0) refuse('each URL of a list needs a host')
  }
  return { ...last, username, password, hosts: urls.flatMap(({ hosts }) => hosts) }
}

/** Takes one URL, or a list with a URL for each node of a cluster. Throws `INVALID_URL`, without repeating the URL. */
export function parseBrokerUrl(url: string): BrokerUrl {
  const urls = parseOptions(urlList, url, 'broker URL', 'INVALID_URL')
  return join(urls.map((each) => parseOptions(oneUrl, each, 'broker URL', 'INVALID_URL')))
}

/** The zod schema of one `host` or `host:port`. */
export const hostSchema: z.ZodType<string, string> = host
