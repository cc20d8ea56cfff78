import { existingOn, type Channel, type ExistingResource, type Transport } from '@waybill/core/internal'

/** Where a channel's messages are sent. */
interface Place {
  /** `null` is AsyncAPI's word for unknown. */
  readonly address: string | null
  readonly parameters?: object
  readonly bindings?: object
}

interface ChannelOnBroker {
  readonly channel: Channel
  readonly existing: ExistingResource | undefined
  readonly partitions: number | undefined
}

const PLACES = new Map<string, (channel: ChannelOnBroker) => Place>([
  ['Kafka', onKafka],
  ['RabbitMQ', onRabbitmq],
  ['NATS', onNats],
  ['SQS', onSqs],
])

/** These names can never change, and a test on each real broker sends to them with its bare client. */
export function placeOf(channel: Channel, transport: Transport): Place {
  const existing = existingOn(channel, transport.name)
  const partitions = transport.facts?.partitions(channel)
  return PLACES.get(transport.name)?.({ channel, existing, partitions }) ?? { address: null }
}

function onKafka({ channel, existing, partitions }: ChannelOnBroker): Place {
  return { address: existing?.name ?? channel.name, bindings: { kafka: { partitions } } }
}

/** In AsyncAPI's AMQP binding the address is the routing key, of which a fanout exchange takes any. */
function onRabbitmq({ channel, existing, partitions }: ChannelOnBroker): Place {
  if (existing?.kind === 'queue') {
    return { address: literal(existing.name), bindings: { amqp: { is: 'queue', queue: { name: existing.name } } } }
  }
  const through = (exchange: object): object => ({ amqp: { is: 'routingKey', exchange } })
  if (existing) return { address: literal(existing.settings?.routingKey), bindings: through({ name: existing.name }) }
  const { name } = channel
  if (partitions === undefined) return { address: name, bindings: through({ name, type: 'fanout', durable: true }) }
  return { ...partitioned('', partitions), bindings: through({ name, type: 'direct', durable: true }) }
}

function onNats({ channel, existing, partitions }: ChannelOnBroker): Place {
  if (existing) return { address: literal(existing.name) }
  if (partitions === undefined) return { address: `waybill.${channel.name}.unordered` }
  return partitioned(`waybill.${channel.name}.${partitions}.`, partitions)
}

function onSqs({ channel, existing }: ChannelOnBroker): Place {
  return { address: existing?.name ?? (channel.ordered ? `${channel.name}.fifo` : channel.name) }
}

function partitioned(prefix: string, partitions: number): Place {
  const description = `\`(murmur2(key as UTF-8) & 0x7fffffff) % ${partitions}\`, as in Kafka's Java client.`
  return { address: `${prefix}{partition}`, parameters: { partition: { description } } }
}

/** An address has no way to escape a brace, and may hold no query or fragment. */
function literal(name: string | undefined): string | null {
  return name && !/[{}?#]/.test(name) ? name : null
}
