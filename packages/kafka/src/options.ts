import {
  hostSchema,
  METADATA_RESERVE_BYTES,
  parseOptions,
  timingShape,
  tlsQueryShape,
  tlsSchema,
  withTls,
  type BrokerUrl,
  type TimingOptions,
  type TlsOptions,
} from '@waybill/core/transport'
import { z } from 'zod'
import { kafkaClientOptions, type KafkaClientOptions } from './client-options.js'
import { DEFAULT_PORT, MAX_REPLICAS, MIB } from './limits.js'
import { DEFAULT_REPLICAS, minInSyncOf } from './topology/topic-config.js'
import { splitTopicConfig, topicConfigSchema } from './topology/topic-config-option.js'

/** Options of the Kafka transport. */
export interface KafkaOptions extends TimingOptions {
  /** Brokers to ask for the rest of the cluster, each as `host` or `host:port`. The default port is 9092. */
  hosts: readonly string[]
  /** Connects over TLS and verifies the brokers' certificates. Default: `false`. */
  tls?: boolean | TlsOptions
  /** The SASL user. Default: no SASL. */
  username?: string
  /** The SASL password. */
  password?: string
  /** How `username` and `password` are presented. Default: `plain`. */
  saslMechanism?: 'plain' | 'scram-sha-256' | 'scram-sha-512'
  /** The `max.message.bytes` of a contract's topic. A body may be 64 KiB less. Default: 1,048,576. */
  maxMessageBytes?: number
  /** The most that one fetched batch may hold when decompressed. A partition stops at a larger one. Default: 33,554,432. */
  maxDecompressedBytes?: number
  /**
   * The replication factor of new topics. A send needs a majority of the replicas, or one of two.
   * Default: 3, or with a warning the size of a smaller cluster.
   */
  replicas?: number
  /**
   * Settings for every new topic, by Kafka's names. They replace Waybill's own, and `null` leaves one to the cluster.
   * A value that would break a guarantee is refused. Default: none.
   */
  topicConfig?: Readonly<Record<string, string | number | boolean | null>>
  /** Passed to kafkajs. `sasl` is for other mechanisms, such as OAUTHBEARER. Default: none. */
  clientOptions?: KafkaClientOptions
}

const tunables = {
  saslMechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']).optional(),
  maxMessageBytes: z
    .int()
    .min(2 * METADATA_RESERVE_BYTES)
    .max(32 * MIB)
    .default(MIB),
  maxDecompressedBytes: z
    .int()
    .min(MIB)
    .max(1024 * MIB)
    .default(32 * MIB),
  replicas: z.int().min(1).max(MAX_REPLICAS).optional(),
  ...timingShape,
}

const schema = z
  .strictObject({
    hosts: z.array(hostSchema).min(1, 'expected at least one broker'),
    tls: tlsSchema,
    username: z.string().min(1).optional(),
    password: z.string().optional(),
    clientOptions: kafkaClientOptions,
    topicConfig: topicConfigSchema,
    ...tunables,
  })
  .refine(
    ({ username, password }) => (username === undefined) === (password === undefined),
    'Give both a username and a password, or neither',
  )
  .refine(
    ({ username, saslMechanism }) => username !== undefined || saslMechanism === undefined,
    'saslMechanism needs a username and a password',
  )
  .refine(
    ({ username, clientOptions }) => username === undefined || clientOptions?.sasl === undefined,
    'Give a username and a password, or clientOptions.sasl, but not both',
  )
  .refine(({ replicas = DEFAULT_REPLICAS, topicConfig }) => minInSyncOf(replicas, topicConfig) <= replicas, {
    error: "topicConfig's min.insync.replicas is more than replicas, so no send could succeed",
    when: ({ issues }) => issues.length === 0,
  })

const urlSchema = z.object({
  scheme: z.enum(['kafka', 'kafkas']),
  path: z.literal('', 'a Kafka URL has no path: topics follow from the contracts'),
  query: z.strictObject({ ...tunables, ...tlsQueryShape }),
})

export type Settings = z.output<typeof schema>

export function parseSettings(options: KafkaOptions): Settings {
  return parseOptions(schema, options, 'options for the Kafka transport')
}

/** `kafka[s]://[user:password@]host[:port][,host[:port]][?option=value]` */
export function settingsFromUrl(url: BrokerUrl): Settings {
  const { topicConfig, rest } = splitTopicConfig(url.query)
  const { scheme, query } = parseOptions(urlSchema, { ...url, query: rest }, 'Kafka URL', 'INVALID_URL')
  const options = {
    ...withTls(query, scheme === 'kafkas'),
    hosts: url.hosts,
    username: url.username,
    password: url.password,
    topicConfig,
  }
  return parseOptions(schema, options, 'Kafka URL', 'INVALID_URL')
}

export interface Address {
  readonly host: string
  readonly port: number
}

/** Splits one of `hosts`. An IPv6 address loses its brackets. */
export function addressOf(broker: string): Address {
  const port = /:(\d+)$/.exec(broker)
  return { host: broker.slice(0, port?.index).replace(/^\[|\]$/g, ''), port: Number(port?.[1] ?? DEFAULT_PORT) }
}
