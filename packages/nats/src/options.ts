import { defineOptions, METADATA_RESERVE_BYTES, type TimingOptions, type TlsOptions } from 'waybill/transport'
import { z } from 'zod'
import { DEDUP_WINDOW_MS } from './limits.js'
import { TRANSPORT_NAME } from './topology/names.js'

/** Options of the NATS JetStream transport. */
export interface NatsOptions extends TimingOptions {
  /** Servers of one cluster, each as `host`, `host:port` or a URL, in a list or joined by commas. The default port is 4222. */
  hosts: string | readonly string[]
  /** Connect with TLS, and verify the server's certificate. Default: false. */
  tls?: boolean | TlsOptions
  /** Needs `password`. Default: none. */
  username?: string
  /** Needs `username`. Default: none. */
  password?: string
  /** In place of `username` and `password`. Default: none. */
  token?: string
  /** The content of a credentials file: a user's JWT and seed. Default: none. */
  creds?: string | Uint8Array
  /** The path of a file that holds `creds`. It is read anew for each connection. */
  credsFile?: string
  /** The copies of each stream that Waybill creates, from 1 to 5. Default: 3 on a cluster, 1 on a single server. */
  replicas?: number
  /** The largest message, metadata included. The server's `max_payload` must be no less. Default: 1 MiB. */
  maxMessageBytes?: number
  /** The JetStream domain to use, such as a hub's through a leaf node. Default: the server's own JetStream. */
  domain?: string
  /** In place of `domain`: the subject under which the account imports another's `$JS.API`. Default: `$JS.API`. */
  apiPrefix?: string
  /**
   * The size of each new stream that has none from its contract, for accounts that demand one. The server reserves it,
   * and a full stream refuses messages. At least twice `maxMessageBytes`. Default: no limit.
   */
  streamMaxBytes?: number
  /** For how long each new stream drops a repeated id. No less than `sendTimeoutMs`. Default: 120,000. */
  duplicateWindowMs?: number
  /** The server's `max_pending`, which it does not tell clients. Pulls keep well within it. Default: 64 MiB. */
  maxPendingBytes?: number
  /** Options of the `nats` package's `connect`. Waybill refuses those that are not listed here. Default: none. */
  clientOptions?: {
    /** Such as the package's `nkeyAuthenticator(seed)`. Default: none. */
    authenticator?: Authenticator | Authenticator[]
    /** The start of the subjects on which replies come. Default: `_INBOX`. */
    inboxPrefix?: string
    /** How many of the client's pings may go unanswered. Default: 2. */
    maxPingOut?: number
    /** The connection's name on the server. Default: the bus's service. */
    name?: string
    /** Has the server check subjects strictly. Default: false. */
    pedantic?: boolean
    /** Milliseconds between the client's own pings. Default: 120,000. */
    pingInterval?: number
    /** Has the server confirm each line of the protocol. Default: false. */
    verbose?: boolean
    /** For a server with `handshake_first`. Needs the option `tls`. Default: the server greets first. */
    tls?: { handshakeFirst?: boolean }
  }
}

// Not the package's own type, so that these declarations compile where it is not installed.
type Authenticator = (nonce?: string) => unknown

const MIB = 1024 * 1024

const subject = z
  .string()
  .max(256)
  .regex(/^[^\s\p{C}.*>]+(\.[^\s\p{C}.*>]+)*$/u, 'must be a subject without wildcards')

/** The options that a URL takes as query parameters. */
const tuning = {
  replicas: z.int().min(1).max(5).optional(),
  maxMessageBytes: z
    .int()
    .min(2 * METADATA_RESERVE_BYTES)
    .max(64 * MIB)
    .default(MIB),
  domain: subject.regex(/^[^.]*$/, 'must have no dot').optional(),
  apiPrefix: subject.optional(),
  streamMaxBytes: z.int().min(1).optional(),
  duplicateWindowMs: z.int().min(1000).max(86_400_000).optional(),
  maxPendingBytes: z
    .int()
    .min(MIB)
    .default(64 * MIB),
}

const RECONNECTING = 'it reconnects by itself'

const RESERVED = {
  servers: 'use hosts',
  port: 'use hosts',
  user: 'use username',
  pass: 'use password',
  token: 'use the option token',
  timeout: 'use connectTimeoutMs',
  debug: 'it would print the credentials',
  noEcho: 'a bus must hear its own messages',
  noAsyncTraces: 'the traces would slow down every send',
  noRandomize: 'it dials one host at a time',
  resolve: 'it leaves names to Node',
  ignoreClusterUpdates: 'it dials only hosts',
  ignoreAuthErrorAbort: RECONNECTING,
  maxReconnectAttempts: RECONNECTING,
  reconnect: RECONNECTING,
  reconnectDelayHandler: RECONNECTING,
  reconnectJitter: RECONNECTING,
  reconnectJitterTLS: RECONNECTING,
  reconnectTimeWait: RECONNECTING,
  waitOnFirstConnect: RECONNECTING,
}

const text = z.string().min(1)
const authenticator = z.custom<Authenticator>((given) => typeof given === 'function')

// Strict, because the client ignores what it does not know.
const passedThrough = z.strictObject({
  authenticator: z.union([authenticator, z.array(authenticator)], 'expected a function, or a list of them').optional(),
  inboxPrefix: subject.optional(),
  maxPingOut: z.int().min(1).optional(),
  name: text.optional(),
  pedantic: z.boolean().optional(),
  pingInterval: z.int32().min(1).optional(),
  verbose: z.boolean().optional(),
  tls: z
    .strictObject({ handshakeFirst: z.boolean().optional() }, 'takes only handshakeFirst: use the option tls')
    .optional(),
})

const schema = z
  .strictObject({
    username: text.optional(),
    password: text.optional(),
    token: text.optional(),
    creds: z.union([text, z.instanceof(Uint8Array)], 'expected a string or a Buffer').optional(),
    credsFile: text.optional(),
    clientOptions: passedThrough.optional(),
    ...tuning,
  })
  .refine((o) => (o.username === undefined) === (o.password === undefined), 'username and password go together')
  .refine((o) => o.token === undefined || o.username === undefined, 'give a token or a username, not both')
  .refine((o) => o.creds === undefined || o.credsFile === undefined, 'give creds or credsFile, not both')
  .refine((o) => o.domain === undefined || o.apiPrefix === undefined, 'give domain or apiPrefix, not both')
  .refine(
    (o) => (o.streamMaxBytes ?? Infinity) >= 2 * o.maxMessageBytes,
    'streamMaxBytes must be at least twice maxMessageBytes, to hold the largest dead letter',
  )

export const { parseSettings, settingsFromUrl } = defineOptions({
  transport: TRANSPORT_NAME,
  shared: ['hosts', 'tls'],
  reservedClientOptions: RESERVED,
  schema,
  finish(options, refuse) {
    const { tls, clientOptions, duplicateWindowMs, sendTimeoutMs } = options
    if (tls === undefined && clientOptions?.tls?.handshakeFirst) refuse('handshakeFirst needs the option tls')
    if ((duplicateWindowMs ?? Infinity) < sendTimeoutMs) {
      refuse('sendTimeoutMs must not be above duplicateWindowMs, or a resend could store a message twice')
    }
    return { ...options, duplicateWindowMs: duplicateWindowMs ?? DEDUP_WINDOW_MS }
  },
  url: {
    tlsScheme: ['natss', 'tls'],
    plainSchemes: ['nats'],
    parameters: [...Object.keys(tuning), 'credsFile'],
    options({ username, password, path, query }, refuse) {
      if (path !== '') refuse('It takes no path: use nats://host:port')
      // A value of digits alone arrives as a number.
      const [domain, credsFile] = [query.domain?.toString(), query.credsFile?.toString()]
      // As in NATS's own tools, a user name without a password is a token.
      return { ...query, domain, credsFile, ...(password === undefined ? { token: username } : { username, password }) }
    },
  },
})

export type Settings = ReturnType<typeof parseSettings>
