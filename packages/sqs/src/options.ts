import { defineOptions, METADATA_RESERVE_BYTES, type TimingOptions, type TlsOptions } from 'waybill/transport'
import { z } from 'zod'
import { MAX_POLL_WAIT_MS, MAX_QUEUE_MESSAGE_BYTES } from './limits.js'
import { TRANSPORT_NAME } from './topology/names.js'

interface Credentials {
  accessKeyId: string
  secretAccessKey: string
  sessionToken?: string
  /** A function that returns credentials is called again shortly before this time. */
  expiration?: Date
}

const RETRIES = 'it must know of every try, so it makes its own retries'
const RESERVED = {
  region: 'use the option region',
  endpoint: 'use the option endpoint',
  credentials: 'use the option credentials',
  maxAttempts: RETRIES,
  retryMode: RETRIES,
  retryStrategy: RETRIES,
  useQueueUrlAsEndpoint: 'all requests go to one endpoint',
}

/** Not the SDK's own type, since these declarations must compile where the SDK is not installed. */
type ClientOptions = Readonly<Record<string, unknown>>

/** Options of the SQS and SNS transport. */
export interface SqsOptions extends TimingOptions {
  /** The AWS region, such as `eu-west-1`. */
  region: string
  /** One URL for both SQS and SNS, such as an emulator's. Default: what the AWS SDK resolves for the region. */
  endpoint?: string
  /** Keys, or a function that fetches them, such as one of the SDK's providers. Default: the SDK's chain. */
  credentials?: Credentials | (() => Promise<Credentials>)
  /** For an `https` `endpoint` with a private authority, or one that wants a client certificate. Default: the system's authorities. */
  tls?: TlsOptions
  /** Options for the SDK's SQS and SNS clients, such as `profile`, `useFipsEndpoint` or `requestHandler`. Default: none. */
  clientOptions?: ClientOptions
  /**
   * How long one receive waits for a message, unless its queue is idle: whole seconds, from 1,000 to 20,000. `stop()`
   * waits for it, for at most `requestTimeoutMs`. So it must be less than that, or 1,000.
   * Default: 2,000, or 1,000 if `requestTimeoutMs` is under 4,000.
   */
  pollWaitMs?: number
  /**
   * How long one receive waits on a queue that has been empty for five seconds: whole seconds, from 1,000 to 20,000.
   * `stop()` does not wait for it. A value of `pollWaitMs` or less turns such receives off. Default: 20,000.
   */
  idlePollWaitMs?: number
  /** The size limit of queues, metadata included. A topic's is at most 262,144. Default: 1,048,576, the most. */
  maxMessageBytes?: number
  /** The id, ARN or alias of a KMS key of your own, for the queues and topics that Waybill creates. Default: none. */
  kmsKeyId?: string
  /** Tags for the queues and topics that Waybill creates. Default: none. */
  tags?: Readonly<Record<string, string>>
}

const keys = z.object({
  accessKeyId: z.string().regex(/^[\w-]+$/, 'expected an access key id'),
  secretAccessKey: z.string().min(1),
  sessionToken: z.string().optional(),
  expiration: z.date().optional(),
})

const pollWait = z.int().min(1000).max(MAX_POLL_WAIT_MS).multipleOf(1000)

/** AWS allows 50 tags, and Waybill sets one itself. */
const tags = z
  .record(z.string(), z.string().max(256))
  .refine((given) => Object.keys(given).length < 50, 'expected at most 49 tags')
  .refine(
    (given) => Object.keys(given).every((name) => /^(?!aws:|waybill-).{1,128}$/i.test(name)),
    'expected names of 1 to 128 characters that start with neither aws: nor waybill-',
  )

const schema = z.strictObject({
  region: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z]+(-[a-z0-9]+)+$/, 'expected an AWS region, such as eu-west-1'),
  endpoint: z
    .url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' })
    .regex(/^[^@?#]*$/, 'must have neither credentials nor a query')
    .refine(
      (url) => !/\/\d{12}\/[^/]+$/.test(url),
      "is a queue's URL. Give that to sqsQueue(), in a contract's `existing`",
    )
    .optional(),
  credentials: z
    .union([keys, z.custom<() => Promise<Credentials>>((value) => typeof value === 'function')], {
      error: 'expected { accessKeyId, secretAccessKey } or a function that returns them',
    })
    .optional(),
  clientOptions: z.custom<ClientOptions>().optional(),
  pollWaitMs: pollWait.optional(),
  idlePollWaitMs: pollWait.default(MAX_POLL_WAIT_MS),
  maxMessageBytes: z
    .int()
    .min(2 * METADATA_RESERVE_BYTES)
    .max(MAX_QUEUE_MESSAGE_BYTES)
    .default(MAX_QUEUE_MESSAGE_BYTES),
  kmsKeyId: z
    .string()
    .min(1)
    .refine((id) => !id.includes('alias/aws/'), 'must be a key of your own, since SNS may not use one that AWS manages')
    .optional(),
  tags: tags.optional(),
})

export const { parseSettings, settingsFromUrl } = defineOptions({
  transport: TRANSPORT_NAME,
  shared: ['tls'],
  reservedClientOptions: RESERVED,
  schema,
  finish(options, refuse) {
    const { tls, endpoint = '', clientOptions, requestTimeoutMs } = options
    const { pollWaitMs = requestTimeoutMs < 4000 ? 1000 : 2000 } = options
    if (pollWaitMs > 1000 && pollWaitMs >= requestTimeoutMs)
      refuse('pollWaitMs: must be less than requestTimeoutMs, which is as long as stop() waits for a poll')
    if (tls !== undefined && !/^https:/i.test(endpoint))
      refuse("tls: needs an endpoint that starts with https://. AWS's own endpoints use TLS without it")
    if (tls !== undefined && clientOptions?.requestHandler !== undefined)
      refuse("tls: cannot reach clientOptions.requestHandler. Give the certificates to that handler's agent")
    return { ...options, pollWaitMs }
  },
  url: {
    parameters: ['endpoint', 'pollWaitMs', 'idlePollWaitMs', 'maxMessageBytes', 'kmsKeyId'],
    options({ username, password, hosts, path, query }, refuse) {
      if (hosts.length !== 1 || path !== '') refuse('Expected sqs://REGION or sqs://REGION?endpoint=URL')
      const credentials = username === undefined ? undefined : { accessKeyId: username, secretAccessKey: password }
      return { ...query, region: hosts[0], credentials }
    },
  },
})

export type Settings = ReturnType<typeof parseSettings>
