/** The query parameters that RabbitMQ documents for its URIs, and how they map to Waybill's. */
import type { BrokerUrl } from 'waybill/transport'

/** MassTransit writes rabbitmqs. */
export const TLS_SCHEMES = ['amqps', 'rabbitmqs']

const RENAMED = new Map([
  ['connection_timeout', 'connectTimeoutMs'],
  ['channel_max', 'channelMax'],
  ['frame_max', 'frameMax'],
  ['cacertfile', 'caFile'],
  ['certfile', 'certFile'],
  ['keyfile', 'keyFile'],
  ['server_name_indication', 'servername'],
])

/** Two heartbeats make a lease, and the longest lease is 30 minutes. */
const MAX_HEARTBEAT_SECONDS = 900

/** Where a URL has both names of one setting, Waybill's counts, so that it can be appended to a provider's URL. */
export function translateQuery(url: BrokerUrl, refuse: (problem: string) => never): BrokerUrl['query'] {
  const { heartbeat, verify, auth_mechanism: mechanism, ...rest } = url.query
  const translated: Record<string, string | number> = {}
  if (heartbeat !== undefined && rest.leaseMs === undefined) {
    if (typeof heartbeat !== 'number' || heartbeat < 1 || heartbeat > MAX_HEARTBEAT_SECONDS) {
      refuse(
        `heartbeat must be from 1 to ${MAX_HEARTBEAT_SECONDS} seconds. It cannot be turned off, since the broker ` +
          "takes back a dead worker's messages only when heartbeats stop",
      )
    }
    translated.leaseMs = 2000 * heartbeat
  }
  if (verify !== undefined && !TLS_SCHEMES.includes(url.scheme)) refuse('verify needs TLS: use amqps://')
  if ((verify ?? 'verify_peer') !== 'verify_peer' || rest.server_name_indication === 'disable') {
    refuse(
      "A URL cannot turn off the check of the broker's certificate. Remove verify=verify_none and " +
        'server_name_indication=disable, and give cacertfile, or give rabbitmq() the option tls',
    )
  }
  if (mechanism !== undefined) {
    const offered = (url.repeated?.auth_mechanism ?? [String(mechanism)]).map((each) => each.toLowerCase())
    translated.saslMechanism =
      offered.find((each) => each === 'plain' || each === 'external') ??
      refuse('auth_mechanism must name plain or external')
  }
  const renamed = Object.entries(rest).flatMap(([name, value]) => {
    const own = RENAMED.get(name) ?? name
    return own !== name && Object.hasOwn(rest, own) ? [] : [[own, value] as const]
  })
  return { ...translated, ...Object.fromEntries(renamed) }
}
