import {
  defineOptions,
  METADATA_RESERVE_BYTES,
  parseOptions,
  type TimingOptions,
  type TlsOptions,
} from 'waybill/transport'
import { z } from 'zod'
import { SHORT_STRING_BYTES } from './limits.js'
import { TRANSPORT_NAME } from './topology/names.js'
import { TLS_SCHEMES, translateQuery } from './uri-query.js'

/** Options of the RabbitMQ transport. */
export interface RabbitmqOptions extends TimingOptions {
  /**
   * Nodes of one cluster, each as `host`, `host:port` or a URL, in a list or joined by commas. The default port is 5672,
   * or 5671 with `tls`.
   */
  hosts: string | readonly string[]
  /** Connects over TLS and verifies the broker's certificate. Default: `false`. */
  tls?: boolean | TlsOptions
  /** With `external`, the client certificate names the user, and there is no password. Default: `plain`. */
  saslMechanism?: 'plain' | 'external'
  /** Needs `password`. Default: `guest`. */
  username?: string
  /** Needs `username`. Default: `guest`. */
  password?: string
  /** The virtual host. Default: `/`. */
  vhost?: string
  /** The members of each queue that Waybill creates. A smaller cluster uses all its nodes. Default: 3. */
  replicas?: number
  /** The largest message, metadata included. The broker also refuses a body over its `max_message_size`. Default: 1 MiB. */
  maxMessageBytes?: number
  /**
   * The highest prefetch of a subscription without `orderBy`, for a broker that limits unacknowledged messages.
   * Default: none, and the prefetch follows the pace of the handlers.
   */
  maxPrefetch?: number
  /** amqplib's socket options, and its `frameMax`, `channelMax`, `maxFrameSize` and `locale`. Default: none. */
  clientOptions?: Readonly<Record<string, unknown>>
}

const MIB = 1024 * 1024
export const DEFAULT_MESSAGE_BYTES = MIB

function withAdvice(names: string, advice: string): Record<string, string> {
  return Object.fromEntries(names.split(' ').map((name) => [name, advice]))
}

const RESERVED = {
  ...withAdvice('host hostname port path socket', 'use hosts'),
  ...withAdvice('protocol ca cert key pfx passphrase servername rejectUnauthorized secureContext', 'use tls'),
  ...withAdvice('username password credentials', 'use username and password, or saslMechanism'),
  ...withAdvice('recovery signal', 'it connects again, and closes, by itself'),
  vhost: 'use vhost',
  heartbeat: 'use leaseMs',
  timeout: 'use connectTimeoutMs',
}

/** Node ignores these on a plain socket, which would then pass for a secure one. */
const TLS_ONLY =
  'checkServerIdentity ciphers crl ecdhCurve maxVersion minVersion secureOptions secureProtocol sigalgs'.split(' ')

/** A name or key as AMQP can carry it. */
export const shortString = z
  .string()
  .refine(
    (text) => text.isWellFormed() && Buffer.byteLength(text) <= SHORT_STRING_BYTES,
    'expected up to 255 bytes of Unicode',
  )

/** The options that a URL takes as query parameters. */
const tuning = {
  saslMechanism: z.enum(['plain', 'external']).default('plain'),
  replicas: z.int().min(1).max(9).default(3),
  maxMessageBytes: z
    .int()
    .min(2 * METADATA_RESERVE_BYTES)
    .max(512 * MIB)
    .default(DEFAULT_MESSAGE_BYTES),
  maxPrefetch: z.int().min(1).optional(),
}

/** The `clientOptions` that a URL takes as query parameters, as amqplib's own URLs do. */
const clientParameters = z.object({
  channelMax: z.int().min(0).max(65_535).optional(),
  frameMax: z.uint32().optional(),
  locale: z.string().optional(),
})

export const { parseSettings, settingsFromUrl } = defineOptions({
  transport: TRANSPORT_NAME,
  shared: ['hosts', 'tls'],
  reservedClientOptions: RESERVED,
  schema: z.strictObject({
    username: z.string().optional(),
    password: z.string().optional(),
    vhost: shortString.min(1).default('/'),
    clientOptions: z.custom<Readonly<Record<string, unknown>>>().optional(),
    ...tuning,
  }),
  finish(options, refuse) {
    const { username, password, saslMechanism, tls, clientOptions } = options
    if ((username === undefined) !== (password === undefined)) refuse('username and password go together')
    if (saslMechanism === 'external' && ((tls?.cert ?? tls?.certFile) === undefined || username !== undefined)) {
      refuse('the mechanism "external" takes a client certificate, and no username or password')
    }
    const needsTls = TLS_ONLY.find((name) => tls === undefined && clientOptions?.[name] !== undefined)
    return needsTls === undefined ? options : refuse(`clientOptions.${needsTls}: needs tls`)
  },
  url: {
    tlsScheme: TLS_SCHEMES,
    // Celery writes pyamqp, and MassTransit rabbitmq.
    plainSchemes: ['amqp', 'pyamqp', 'rabbitmq'],
    translate: translateQuery,
    parameters: [...Object.keys(tuning), ...Object.keys(clientParameters.shape)],
    options({ username, password, path, query }) {
      const clientOptions = parseOptions(clientParameters, query, 'RabbitMQ URL', 'INVALID_URL')
      const own = Object.entries(query).filter(([name]) => Object.hasOwn(tuning, name))
      return { ...Object.fromEntries(own), username, password, vhost: path || undefined, clientOptions }
    },
  },
})

export type Settings = ReturnType<typeof parseSettings>

/** The broker's URL without credentials. */
export function addressOf({ tls, hosts, vhost }: Settings): string {
  return `${tls ? 'amqps' : 'amqp'}://${hosts.join()}${vhost === '/' ? '' : `/${encodeURIComponent(vhost)}`}`
}
