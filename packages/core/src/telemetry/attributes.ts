import type { Attributes } from '@opentelemetry/api'
import type { Channel, Subscription } from '../contracts/channel.js'
import type { Transport } from '../transport/spi/transport.js'

/** Which bus it is. */
export interface Identity {
  readonly service: string
  readonly namespace: string | undefined
}

/** With several hosts, the core does not know which one a message went to. */
const ONE_SERVER = /^\w+:\/\/(?:\[([^\]]+)\]|([^:/,?@]+)):(\d+)(?:$|[/?])/

export function busAttributes(
  { service, namespace }: Identity,
  transport: Pick<Transport, 'name' | 'system' | 'address'>,
): Attributes {
  const [, ipv6, host = ipv6, port] = ONE_SERVER.exec(transport.address) ?? []
  return {
    'messaging.system': transport.system ?? transport.name.toLowerCase(),
    ...(host !== undefined && { 'server.address': host, 'server.port': Number(port) }),
    // Two brokers of one kind may share a host, or have no one host. A lone broker has it too, so that its series
    // stay the same when a migration begins or ends.
    'waybill.broker': transport.address,
    'waybill.service': service,
    ...(namespace !== undefined && { 'waybill.namespace': namespace }),
  }
}

/**
 * The contract's name, and not the resource's, so that a dashboard outlives a change of broker. All replies share one
 * name, since that of their channel comes from a request.
 */
export function channelAttributes(bus: Attributes, { contract, addressed }: Channel): Attributes {
  return { ...bus, 'messaging.destination.name': addressed ? 'waybill.replies' : contract }
}

/** A broadcast's own name is new at each start, so it is left out. */
export function subscriptionAttributes(bus: Attributes, { channel, group, broadcast }: Subscription): Attributes {
  return {
    ...channelAttributes(bus, channel),
    ...(group !== undefined && { 'messaging.consumer.group.name': group }),
    ...(broadcast !== undefined && { 'messaging.destination.subscription.name': 'broadcast' }),
  }
}
