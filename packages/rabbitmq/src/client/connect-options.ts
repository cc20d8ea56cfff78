import type { ConnectionOptions } from 'node:tls'
import { credentials, type Options, type SocketOptions } from 'amqplib'
import { splitHost } from 'waybill/transport'
import type { Settings } from '../options.js'

/** The heartbeat that Waybill asks for, so that two make a lease. The broker may lower it. */
export function heartbeatSeconds({ leaseMs }: Settings): number {
  return Math.ceil(leaseMs / 2000)
}

/** The first argument of amqplib's `connect`, which ignores the socket options among `clientOptions`. */
export function connectOptionsOf(settings: Settings, address: string): Options.Connect {
  const { tls, username, password, clientOptions } = settings
  const { host: hostname, port } = splitHost(address, tls ? 5671 : 5672)
  // amqplib takes the virtual host escaped, as in a URL.
  const vhost = encodeURIComponent(settings.vhost)
  const protocol = tls ? 'amqps' : 'amqp'
  return {
    ...clientOptions,
    protocol,
    hostname,
    port,
    username,
    password,
    vhost,
    heartbeat: heartbeatSeconds(settings),
  }
}

/** The second argument, which amqplib passes to Node. `signal` destroys the socket, which ends amqplib's timers. */
export function socketOptionsOf(
  { saslMechanism, clientOptions }: Settings,
  tls: ConnectionOptions | undefined,
  name: string,
  signal: AbortSignal,
): SocketOptions & { signal: AbortSignal } {
  const given: SocketOptions = clientOptions ?? {}
  return {
    noDelay: true,
    ...given,
    ...tls,
    ...(saslMechanism === 'external' && { credentials: credentials.external() }),
    clientProperties: { connection_name: name, ...given.clientProperties },
    signal,
  }
}
