import { defineOptions, METADATA_RESERVE_BYTES, type TimingOptions, type TlsOptions } from 'waybill/transport'
import { z } from 'zod'
import { clientOptionsSchema, RESERVED_CLIENT_OPTIONS, type KafkaClientOptions } from './client-options.js'
import { MAX_REPLICAS, MIB } from './limits.js'
import { TRANSPORT_NAME } from './topology/names.js'
import { isTopicConfigParameter, splitTopicConfig, topicConfigSchema } from './topology/topic-config-option.js'
import { DEFAULT_REPLICAS, minInSyncOf } from './topology/topic-config.js'

/** Options of the Kafka transport. */
export interface KafkaOptions extends TimingOptions {
  /**
   * Brokers to ask for the rest of the cluster, each as `host`, `host:port` or a URL, in a list or joined by commas.
   * The default port is 9092.
   */
  hosts: string | readonly string[]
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

/** The options that a URL can set as they are. */
const urlOptions = {
  // Kafka's own tools write these in upper case.
  saslMechanism: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512']))
    .optional(),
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
}

/** A URL is `kafka[s]://[user:password@]host[:port][,host[:port]][?option=value]`. */
export const { parseSettings, settingsFromUrl } = defineOptions({
  transport: TRANSPORT_NAME,
  shared: ['hosts', 'tls'],
  reservedClientOptions: RESERVED_CLIENT_OPTIONS,
  schema: z.strictObject({
    username: z.string().min(1).optional(),
    password: z.string().optional(),
    clientOptions: clientOptionsSchema,
    topicConfig: topicConfigSchema,
    ...urlOptions,
  }),
  finish(options, refuse) {
    const { username, password, saslMechanism, clientOptions, replicas = DEFAULT_REPLICAS, topicConfig } = options
    if ((username === undefined) !== (password === undefined)) refuse('Give both a username and a password, or neither')
    if (username === undefined && saslMechanism !== undefined) refuse('saslMechanism needs a username and a password')
    if (username !== undefined && clientOptions?.sasl !== undefined) {
      refuse('Give a username and a password, or clientOptions.sasl, but not both')
    }
    if (minInSyncOf(replicas, topicConfig) > replicas) {
      refuse("topicConfig's min.insync.replicas is more than replicas, so no send could succeed")
    }
    return options
  },
  url: {
    // Heroku writes kafka+ssl, and a broker's listeners have the name of their security protocol.
    tlsScheme: ['kafkas', 'kafka+ssl', 'ssl', 'sasl_ssl'],
    plainSchemes: ['kafka', 'plaintext', 'sasl_plaintext'],
    parameters: (name) => Object.hasOwn(urlOptions, name) || isTopicConfigParameter(name),
    options({ scheme, username, password, path, query }, refuse, beside) {
      const sasl = username ?? beside.username ?? (beside.clientOptions as KafkaClientOptions | undefined)?.sasl
      if (scheme.startsWith('sasl_') && sasl === undefined) {
        refuse(
          `${scheme}:// needs a username and a password, in the URL or as options of kafka(), or clientOptions.sasl`,
        )
      }
      if (path !== '') refuse('It has no path: topics follow from the contracts')
      const { topicConfig, rest } = splitTopicConfig(query)
      return { ...rest, username, password, topicConfig }
    },
  },
})

export type Settings = ReturnType<typeof parseSettings>
