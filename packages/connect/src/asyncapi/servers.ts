import type { Channel, Transport } from '@waybill/core/internal'

interface Server {
  readonly host: string
  readonly protocol: string
  readonly pathname?: string | undefined
}

/** AsyncAPI's name for each scheme of a transport's address. */
const PROTOCOLS = new Map([
  ['kafka', 'kafka'],
  ['kafkas', 'kafka-secure'],
  ['amqp', 'amqp'],
  ['amqps', 'amqps'],
  ['nats', 'nats'],
  ['natss', 'nats'],
])

/** The regions whose hosts end in `amazonaws.com`. */
const ORDINARY_REGION = /^(af|ap|ca|eu|il|me|mx|sa|us|us-gov)-[a-z]+-\d+$/

/** From the transport's `address`, which holds no credentials. None where the hosts are not known. */
export function serversOf({ address }: Transport): Record<string, Server> {
  const [, scheme = '', hosts = '', pathname, query] = /^(\w+):\/\/([^/?]*)(\/[^?]*)?(\?.*)?$/.exec(address) ?? []
  if (scheme === 'sqs') return awsServers(hosts, new URLSearchParams(query).get('endpoint'))
  const protocol = PROTOCOLS.get(scheme)
  if (protocol === undefined) return {}
  return Object.fromEntries(
    hosts.split(',').map((host, index) => [`broker-${index + 1}`, { host, protocol, pathname }]),
  )
}

/** Which of `servers` carries a channel. `undefined`: all do. */
export function serverOf({ kind }: Channel, servers: object): string | undefined {
  const awsServer = kind === 'command' ? 'sqs' : 'sns'
  return awsServer in servers ? awsServer : undefined
}

function awsServers(region: string, endpoint: string | null): Record<string, Server> {
  if (endpoint === null && !ORDINARY_REGION.test(region)) return {}
  const serverFor = (protocol: string): Server => ({
    host: endpoint === null ? `${protocol}.${region}.amazonaws.com` : new URL(endpoint).host,
    protocol,
  })
  return { sqs: serverFor('sqs'), sns: serverFor('sns') }
}
