import type { ConnectionOptions } from 'node:tls'
import { credentials, type Options, type SocketOptions } from 'amqplib'
import { WRITE_BYTES } from './coalesce.js'
import type { Settings } from '../options.js'

/** The first argument of amqplib's `connect`. It picks from `clientOptions` those that belong here. */
export function connectOptionsOf(
  { tls, username, password, vhost, leaseMs, clientOptions }: Settings,
  host: string,
): Options.Connect {
  const port = /:(\d+)$/.exec(host)?.[1]
  return {
    ...clientOptions,
    protocol: tls ? 'amqps' : 'amqp',
    hostname: host.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''),
    port: port === undefined ? undefined : Number(port),
    username,
    password,
    // amqplib decodes it, as if it came from a URL.
    vhost: encodeURIComponent(vhost),
    // In seconds. Each side gives up on the other after two that were missed.
    heartbeat: Math.ceil(leaseMs / 2000),
  }
}

/** The second, which amqplib hands to the socket. `signal` destroys that in any state, and so ends the heartbeat timers. */
export function socketOptionsOf(
  { saslMechanism, clientOptions }: Settings,
  tls: ConnectionOptions | undefined,
  name: string,
  signal: AbortSignal,
): SocketOptions {
  const given: SocketOptions = clientOptions ?? {}
  // A TLS socket takes only one mark, for both directions.
  const buffer = tls === undefined ? { writableHighWaterMark: WRITE_BYTES } : { highWaterMark: WRITE_BYTES }
  const socket = {
    noDelay: true,
    ...buffer,
    ...given,
    ...tls,
    ...(saslMechanism === 'external' && { credentials: credentials.external() }),
    clientProperties: { connection_name: name, ...given.clientProperties },
    signal,
  }
  return socket
}
