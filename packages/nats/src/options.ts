import {
  hostSchema,
  METADATA_RESERVE_BYTES,
  parseOptions,
  timingShape,
  WaybillError,
  type BrokerUrl,
  type TimingOptions,
} from '@waybill/core/transport'
import { z } from 'zod'

/** Options of the NATS JetStream transport. */
export interface NatsOptions extends TimingOptions {
  /** Servers of one cluster, each as `host` or `host:port`. The default port is 4222. */
  servers: readonly string[]
  /** Connect with TLS, and verify the server's certificate. Default: false. */
  tls?: boolean
  /** Needs `password`. Default: none. */
  username?: string
  /** Needs `username`. Default: none. */
  password?: string
  /** In place of `username` and `password`. Default: none. */
  token?: string
  /** The copies of each stream that Waybill creates, from 1 to 5. Default: 3 on a cluster, 1 on a single server. */
  replicas?: number
  /** The largest message, metadata included. The server's `max_payload` must be no less. Default: 1 MiB. */
  maxMessageBytes?: number
}

const MIB = 1024 * 1024

/** The options that a URL takes as query parameters. */
const tuning = {
  replicas: z.int().min(1).max(5).optional(),
  maxMessageBytes: z
    .int()
    .min(2 * METADATA_RESERVE_BYTES)
    .max(64 * MIB)
    .default(MIB),
  ...timingShape,
}

const secret = z.string().min(1).optional()

const schema = z
  .strictObject({
    servers: z.array(hostSchema).min(1, 'name at least one server'),
    tls: z.boolean().default(false),
    username: secret,
    password: secret,
    token: secret,
    ...tuning,
  })
  .refine((o) => (o.username === undefined) === (o.password === undefined), 'username and password go together')
  .refine((o) => o.token === undefined || o.username === undefined, 'give a token or a username, not both')

export type Settings = z.output<typeof schema>

export function parseSettings(options: NatsOptions): Settings {
  return parseOptions(schema, options, 'options for the NATS transport')
}

/** `nats[s]://[user:password@]host[:port][,host[:port]]`. As in NATS's own tools, a lone user name is a token. */
export function settingsFromUrl({ scheme, username, password, hosts, path, query }: BrokerUrl): Settings {
  if (path !== '') throw new WaybillError('INVALID_URL', 'Invalid NATS URL. It takes no path: use nats://host:port')
  const options = {
    ...parseOptions(z.strictObject(tuning), query, 'NATS URL', 'INVALID_URL'),
    ...(password === undefined ? { token: username } : { username, password }),
    servers: hosts,
    tls: scheme === 'natss',
  }
  return parseOptions(schema, options, 'NATS URL', 'INVALID_URL')
}
