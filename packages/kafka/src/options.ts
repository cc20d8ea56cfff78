import {
  hostSchema,
  METADATA_RESERVE_BYTES,
  parseOptions,
  timingShape,
  type BrokerUrl,
  type TimingOptions,
} from '@waybill/core/transport'
import { z } from 'zod'

/** Options of the Kafka transport. */
export interface KafkaOptions extends TimingOptions {
  /** Brokers to ask for the rest of the cluster, each as `host` or `host:port`. The default port is 9092. */
  brokers: readonly string[]
  /** Connects over TLS and verifies the brokers' certificates. Default: `false`. */
  tls?: boolean
  /** The SASL user. Default: no SASL. */
  username?: string
  /** The SASL password. */
  password?: string
  /** How `username` and `password` are presented. Default: `plain`. */
  saslMechanism?: 'plain' | 'scram-sha-256' | 'scram-sha-512'
  /** The `max.message.bytes` of a contract's topic. A body may be 64 KiB less. Default: 1,048,576. */
  maxMessageBytes?: number
  /**
   * The replication factor of new topics. A send needs a majority of the replicas.
   * Default: 3, or the size of a smaller cluster. Brokers that are down count.
   */
  replicas?: number
}

const MIB = 1024 * 1024

const tunables = {
  saslMechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']).default('plain'),
  maxMessageBytes: z
    .int()
    .min(2 * METADATA_RESERVE_BYTES)
    .max(32 * MIB)
    .default(MIB),
  replicas: z.int().min(1).max(32_767).optional(),
  ...timingShape,
}

const schema = z
  .strictObject({
    brokers: z.array(hostSchema).min(1, 'expected at least one broker'),
    tls: z.boolean().default(false),
    username: z.string().min(1).optional(),
    password: z.string().optional(),
    ...tunables,
  })
  .refine(
    ({ username, password }) => (username === undefined) === (password === undefined),
    'Give both a username and a password, or neither',
  )

const urlSchema = z.object({
  scheme: z.enum(['kafka', 'kafkas']),
  path: z.literal('', 'a Kafka URL has no path: topics follow from the contracts'),
  query: z.strictObject(tunables),
})

export type Settings = z.output<typeof schema>

export function parseSettings(options: KafkaOptions): Settings {
  return parseOptions(schema, options, 'options for the Kafka transport')
}

/** `kafka[s]://[user:password@]host[:port][,host[:port]][?option=value]` */
export function settingsFromUrl(url: BrokerUrl): Settings {
  const { scheme, query } = parseOptions(urlSchema, url, 'Kafka URL', 'INVALID_URL')
  const options = {
    ...query,
    brokers: url.hosts,
    tls: scheme === 'kafkas',
    username: url.username,
    password: url.password,
  }
  return parseOptions(schema, options, 'Kafka URL', 'INVALID_URL')
}

export interface Address {
  readonly host: string
  readonly port: number
}

/** Splits one of `brokers`. An IPv6 address loses its brackets. */
export function addressOf(broker: string): Address {
  const port = /:(\d+)$/.exec(broker)
  return { host: broker.slice(0, port?.index).replace(/^\[|\]$/g, ''), port: Number(port?.[1] ?? 9092) }
}
