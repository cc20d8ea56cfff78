import { parseBrokerUrl, WaybillError, type BrokerUrl, type Transport } from '@waybill/core/internal'

/** One of Waybill's own adapters, not yet loaded. */
export interface KnownAdapter {
  readonly name: string
  readonly schemes: readonly string[]
  load(): Promise<{ fromUrl(url: BrokerUrl): Promise<Transport> }>
}

const ADAPTERS: readonly KnownAdapter[] = [
  { name: 'memory', schemes: ['memory'], load: () => import('@waybill/memory/transport') },
  {
    name: 'kafka',
    schemes: ['kafka', 'kafkas', 'kafka+ssl', 'plaintext', 'ssl', 'sasl_plaintext', 'sasl_ssl'],
    load: () => import('@waybill/kafka/transport'),
  },
  {
    name: 'rabbitmq',
    schemes: ['amqp', 'amqps', 'pyamqp', 'rabbitmq', 'rabbitmqs'],
    load: () => import('@waybill/rabbitmq/transport'),
  },
  { name: 'nats', schemes: ['nats', 'natss', 'tls'], load: () => import('@waybill/nats/transport') },
  { name: 'sqs', schemes: ['sqs'], load: () => import('@waybill/sqs/transport') },
]

/** For the help of the `waybill` command, whose own code names no broker. */
export const BROKER_HELP = {
  brokers: 'Kafka, RabbitMQ, NATS JetStream and SQS/SNS',
  schemes: ADAPTERS.map(({ schemes }) => `${schemes[0]}://`).join(', '),
  exampleUrls: ['amqp://localhost', 'nats://localhost'],
} as const

/** Throws `INVALID_URL` if no adapter takes the URL's scheme. */
export function adapterFor({ scheme }: BrokerUrl): KnownAdapter {
  const adapter = ADAPTERS.find(({ schemes }) => schemes.includes(scheme))
  if (adapter !== undefined) return adapter
  const known = ADAPTERS.flatMap(({ schemes }) => schemes.map((each) => `${each}://`)).join(', ')
  throw new WaybillError('INVALID_URL', `No transport takes ${scheme}:// URLs. Use one of ${known}.`)
}

/** AWS hands out ARNs and `https` URLs, which name one queue or topic, or one of the two services. */
const AWS_ADDRESS = /^\s*(arn:|https?:\/\/([^/]*\.(amazonaws\.com|api\.aws)\b|[^/]*\/\d{12}\/))/i

/**
 * The transport for `memory://`, `kafka[s]://`, `amqp[s]://`, `nats[s]://` or `sqs://`, or for an address as the broker's
 * own tools write it. It loads only that broker's client, and does not connect.
 */
export async function transportFromUrl(url: string): Promise<Transport> {
  if (AWS_ADDRESS.test(url)) {
    const fix =
      "Use sqs://REGION, and give a queue's or topic's address to sqsQueue() or snsTopic(), in a contract's `existing`."
    throw new WaybillError(
      'INVALID_URL',
      `A transport serves a whole AWS region, not one queue, topic or service. ${fix}`,
    )
  }
  const parsed = parseBrokerUrl(url)
  return (await adapterFor(parsed).load()).fromUrl(parsed)
}
