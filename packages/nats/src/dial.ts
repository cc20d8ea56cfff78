import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { isIP, type Socket } from 'node:net'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { ignore, lifetime, WaybillError, type ConnectionContext } from '@waybill/core/transport'
import { connect, ErrorCode, NatsError, type ConnectionOptions, type NatsConnection } from 'nats'
import type { Settings } from './options.js'

const NEW_SOCKET = 'net.client.socket'

const DENIED: readonly string[] = [
  ErrorCode.AuthorizationViolation,
  ErrorCode.AuthenticationExpired,
  ErrorCode.AccountExpired,
]

type Caller = Pick<ConnectionContext, 'service' | 'signal'>

/** Connects to the first server that answers, starting at a random one. The socket ends when the signal aborts. */
export async function dial(settings: Settings, { service, signal }: Caller): Promise<NatsConnection> {
  const first = Math.floor(Math.random() * settings.servers.length)
  let failure: unknown
  for (const server of [...settings.servers.slice(first), ...settings.servers.slice(0, first)]) {
    const attempt = lifetime(signal)
    try {
      return await connectUntil(attempt.signal, clientOptions(settings, server, service))
    } catch (error) {
      attempt.abort()
      signal.throwIfAborted()
      failure = explain(error, settings)
      if (failure instanceof WaybillError) break
    }
  }
  throw failure
}

function clientOptions(settings: Settings, server: string, service: string): ConnectionOptions {
  return {
    servers: server,
    name: service,
    user: settings.username,
    pass: settings.password,
    token: settings.token,
    // With `undefined` the client would take up an offer of TLS, and check the certificate against the wrong name.
    tls: settings.tls ? verifiedAs(server) : null,
    timeout: Math.ceil(settings.connectTimeoutMs / settings.servers.length),
    reconnect: false,
    ignoreClusterUpdates: true,
    // The client's own look-up cannot be cancelled, and skips the hosts file.
    resolve: false,
  }
}

/** The client hands these to Node. Without them, the certificate of an IP address is checked against `localhost`. */
function verifiedAs(server: string): object {
  const host = server.replace(/:\d+$/, '').replace(/^\[|\]$/g, '')
  return isIP(host) === 0 ? { host, servername: host } : { host }
}

/**
 * The client hides its socket, cannot cancel a dial, and leaves the socket of one that timed out open. So the socket
 * is caught as Node creates it. The client gets there through microtasks alone, and in a turn of the event loop that
 * begins here no other code runs before it.
 */
async function connectUntil(signal: AbortSignal, options: ConnectionOptions): Promise<NatsConnection> {
  await nextTurn(undefined, { signal })
  const capture = (event: unknown): void => {
    unsubscribe(NEW_SOCKET, capture)
    const { socket } = event as { socket: Socket }
    signal.addEventListener('abort', () => socket.destroy())
  }
  subscribe(NEW_SOCKET, capture)
  const client = await connect(options).finally(() => unsubscribe(NEW_SOCKET, capture))
  const close = (): void => void client.close().catch(ignore)
  if (signal.aborted) close()
  else signal.addEventListener('abort', close)
  signal.throwIfAborted()
  return client
}

function explain(error: unknown, { tls }: Settings): unknown {
  if (!(error instanceof NatsError)) return error
  if (DENIED.includes(error.code)) {
    const message = `NATS refused the credentials: ${error.message}. Check the user name and password, or the token.`
    return new WaybillError('AUTHENTICATION_FAILED', message, { cause: error })
  }
  const reasons: Record<string, string | undefined> = {
    [ErrorCode.Tls]: tls ? undefined : 'the server requires TLS, so use natss:// or the option tls',
    [ErrorCode.ServerOptionNotAvailable]: 'the server offers no TLS',
    [ErrorCode.Timeout]: 'the server did not complete the handshake in time',
  }
  const reason = reasons[error.code]
  return reason === undefined ? (error.chainedError ?? error) : new Error(reason, { cause: error })
}
