import { parseBrokerUrl, WaybillError, type BrokerUrl, type Transport } from '@waybill/core/transport'

type Adapter = () => Promise<{ fromUrl(url: BrokerUrl): Promise<Transport> }>

const kafka: Adapter = () => import('@waybill/kafka/transport')
const rabbitmq: Adapter = () => import('@waybill/rabbitmq/transport')
const nats: Adapter = () => import('@waybill/nats/transport')

const ADAPTERS = new Map<string, Adapter>([
  ['memory', () => import('@waybill/memory/transport')],
  ['kafka', kafka],
  ['kafkas', kafka],
  ['amqp', rabbitmq],
  ['amqps', rabbitmq],
  ['nats', nats],
  ['natss', nats],
  ['sqs', () => import('@waybill/sqs/transport')],
])

/**
 * The transport for `memory://`, `kafka[s]://`, `amqp[s]://`, `nats[s]://` or `sqs://`. It loads only that broker's
 * client, and does not connect.
 */
export async function transportFromUrl(url: string): Promise<Transport> {
  const parsed = parseBrokerUrl(url)
  const adapter = ADAPTERS.get(parsed.scheme)
  if (adapter !== undefined) return (await adapter()).fromUrl(parsed)
  const known = [...ADAPTERS.keys()].map((scheme) => `${scheme}://`).join(', ')
  throw new WaybillError('INVALID_URL', `No transport takes ${parsed.scheme}:// URLs. Use one of ${known}.`)
}
