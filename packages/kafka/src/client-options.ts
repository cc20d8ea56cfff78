import type { Socket } from 'node:net'
import type { ConnectionOptions } from 'node:tls'
import { z } from 'zod'
import type { KafkajsConfig } from './client/index.js'

// These types repeat kafkajs's, so that Waybill's declarations compile where kafkajs is not installed.
/** Those options of kafkajs's `Kafka` that reach its connections, which are all of it that Waybill uses. */
export interface KafkaClientOptions {
  /** The client's name in the brokers' logs and quotas. Default: the bus's `service`. */
  clientId?: string
  /** OAUTHBEARER, or a mechanism of your own, in place of `username` and `password`. Default: none. */
  sasl?:
    | {
        mechanism: 'oauthbearer'
        oauthBearerProvider(): Promise<{ value: string; extensions?: Record<string, string> }>
      }
    | {
        mechanism: string
        authenticationProvider(args: { host: string; port: number }): { authenticate(): Promise<void> }
      }
  /** Opens each socket. Where `ssl` is set, it must return a TLS socket that was made with it. Default: Node's own. */
  socketFactory?: SocketFactory
}

/** `ssl` is `null` without TLS. The type leaves that out, as kafkajs's does. */
type SocketFactory = (dial: { host: string; port: number; ssl: ConnectionOptions; onConnect: () => void }) => Socket

/** kafkajs's other options, each with what to do instead. */
export const RESERVED_CLIENT_OPTIONS: Readonly<Record<string, string>> = {
  brokers: 'use the option hosts',
  ssl: 'use the option tls',
  connectionTimeout: 'use the option connectTimeoutMs',
  authenticationTimeout: 'use the option connectTimeoutMs',
  requestTimeout: 'use the option requestTimeoutMs',
  enforceRequestTimeout: 'use the option requestTimeoutMs',
  reauthenticationThreshold: "it follows from the length of the broker's sessions",
  retry: 'the bus does the retrying, for up to sendTimeoutMs',
  logLevel: "trouble goes to the bus's logger",
  logCreator: "trouble goes to the bus's logger",
} satisfies Record<Exclude<keyof KafkajsConfig, keyof KafkaClientOptions>, string>

export const clientOptionsSchema = z
  .strictObject({
    clientId: z.string().min(1).optional(),
    sasl: z.looseObject({ mechanism: z.string().min(1) }).optional(),
    socketFactory: z.custom((given) => typeof given === 'function', 'expected a function').optional(),
  })
  .optional() as z.ZodType<KafkaClientOptions | undefined>
