import {
  hostSchema,
  METADATA_RESERVE_BYTES,
  parseOptions,
  timingShape,
  type BrokerUrl,
  type TimingOptions,
} from '@waybill/core/transport'
import { z } from 'zod'

/** Options of the RabbitMQ transport. */
export interface RabbitmqOptions extends TimingOptions {
  /** Nodes of one cluster, each as `host` or `host:port`. The default port is 5672, or 5671 with `tls`. */
  hosts: readonly string[]
  /** Connects over TLS and verifies the broker's certificate. Default: `false`. */
  tls?: boolean
  /** Needs `password`. Default: `guest`. */
  username?: string
  /** Needs `username`. Default: `guest`. */
  password?: string
  /** The virtual host. Default: `/`. */
  vhost?: string
  /** The members of each queue that Waybill creates. A smaller cluster uses all its nodes. Default: 3. */
  replicas?: number
  /** The largest message, metadata included. The broker's `max_message_size` must be no less. Default: 1 MiB. */
  maxMessageBytes?: number
}

const MIB = 1024 * 1024

/** The options that a URL takes as query parameters. */
const tuning = {
  replicas: z.int().min(1).max(9).default(3),
  maxMessageBytes: z
    .int()
    .min(2 * METADATA_RESERVE_BYTES)
    .max(512 * MIB)
    .default(MIB),
  ...timingShape,
}

const schema = z
  .strictObject({
    hosts: z.array(hostSchema).min(1, 'name at least one host'),
    tls: z.boolean().default(false),
    username: z.string().optional(),
    password: z.string().optional(),
    vhost: z
      .string()
      .min(1)
      .refine((name) => name.isWellFormed() && Buffer.byteLength(name) <= 255, 'expected up to 255 bytes of Unicode')
      .default('/'),
    ...tuning,
  })
  .refine((o) => (o.username === undefined) === (o.password === undefined), 'username and password go together')

export type Settings = z.output<typeof schema>

export function parseSettings(options: RabbitmqOptions): Settings {
  return parseOptions(schema, options, 'options for the RabbitMQ transport')
}

/** `amqp[s]://[user:password@]host[:port][,host[:port]][/vhost]` */
export function settingsFromUrl({ scheme, username, password, hosts, path, query }: BrokerUrl): Settings {
  const options = {
    ...parseOptions(z.strictObject(tuning), query, 'RabbitMQ URL', 'INVALID_URL'),
    hosts,
    tls: scheme === 'amqps',
    username,
    password,
    vhost: path === '' ? undefined : path,
  }
  return parseOptions(schema, options, 'RabbitMQ URL', 'INVALID_URL')
}

/** The broker's URL without credentials. */
export function addressOf({ tls, hosts, vhost }: Settings): string {
  return `${tls ? 'amqps' : 'amqp'}://${hosts.join()}${vhost === '/' ? '' : `/${encodeURIComponent(vhost)}`}`
}
