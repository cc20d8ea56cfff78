import { isIP } from 'node:net'
import type { ConnectionOptions as NodeTlsOptions } from 'node:tls'
import { connect, ErrorCode, type Authenticator, type ConnectionOptions, type NatsConnection } from 'nats'
import {
  dialAny,
  ignore,
  loadTls,
  messageOf,
  splitHost,
  unlessAborted,
  WaybillError,
  type ConnectionContext,
  type DialAttempt,
} from 'waybill/transport'
import { DEFAULT_PORT } from '../limits.js'
import type { Settings } from '../options.js'
import { loadCreds } from './creds.js'
import { HandshakeTimeout, preflight } from './preflight.js'

type Caller = Pick<ConnectionContext, 'service' | 'signal'>

/** Connects to the first server that answers, starting at a random one. The socket ends when the signal aborts. */
export async function dial(settings: Settings, { service, signal }: Caller): Promise<NatsConnection> {
  const { authenticator, tls: clientTls, ...passed } = settings.clientOptions ?? {}
  const [tls, creds] = await Promise.all([loadTls(settings.tls), loadCreds(settings)])
  const authenticators = [creds ?? [], authenticator ?? []].flat() as Authenticator[]

  async function dialHost(server: string, { life, timeoutMs }: DialAttempt): Promise<NatsConnection> {
    const address = splitHost(server, DEFAULT_PORT)
    // With `undefined` the client would take up an offer of TLS, and check the certificate against the wrong name.
    const secured = tls ? { ...verifying(tls, address.host), ...clientTls } : null
    let signingIn = false
    try {
      const timeout = await preflight(address, secured, timeoutMs, life.signal)
      const connecting = connect({
        ...passed,
        name: passed.name ?? service,
        servers: server,
        timeout,
        tls: secured as ConnectionOptions['tls'],
        user: settings.username,
        pass: settings.password,
        token: settings.token,
        authenticator: [() => void (signingIn = true), ...authenticators],
        reconnect: false,
        ignoreClusterUpdates: true,
        // The client's own look-up cannot be cancelled, and skips the hosts file.
        resolve: false,
        // Otherwise each request captures two stack traces.
        noAsyncTraces: true,
      })
      return await closedWith(life, connecting)
    } catch (error) {
      throw explain(error, settings, signingIn)
    }
  }
  return dialAny(settings.hosts, dialHost, { signal, timeoutMs: settings.connectTimeoutMs })
}

/** The client hands these to Node. Without `host`, the certificate of an IP address is checked against `localhost`. */
function verifying(tls: NodeTlsOptions, dialled: string): NodeTlsOptions {
  const host = tls.servername ?? dialled
  return { ...tls, host, servername: isIP(host) === 0 ? host : '' }
}

/** Rejects as soon as `life` aborts. A connection that comes about afterwards is closed at once. */
function closedWith(life: AbortController, connecting: Promise<NatsConnection>): Promise<NatsConnection> {
  const { signal } = life
  connecting.then((connection) => {
    const close = (): void => void connection.close().catch(ignore)
    if (signal.aborted) close()
    else signal.addEventListener('abort', close)
    return connection.closed().then(() => life.abort())
  }, ignore)
  return unlessAborted(connecting, signal)
}

/** `signingIn`: any TLS handshake was over, and the client had begun to sign in. */
function explain(cause: unknown, { tls, clientOptions }: Settings, signingIn: boolean): unknown {
  const tlsFailed = (problem: string): WaybillError =>
    new WaybillError('TLS_FAILED', `The NATS server ${problem}.`, { cause })
  const { code = '', chainedError } = cause as { code?: string; chainedError?: NodeJS.ErrnoException }
  const is = (...codes: string[]): boolean => codes.includes(code)
  if (is(ErrorCode.AuthorizationViolation, ErrorCode.AuthenticationExpired, ErrorCode.AccountExpired)) {
    const fix = 'Check the user name and password, the token, or the credentials file.'
    return new WaybillError('AUTHENTICATION_FAILED', `NATS refused the credentials: ${messageOf(cause)}. ${fix}`, {
      cause,
    })
  }
  if (is(ErrorCode.Tls) && tls === undefined) return tlsFailed('requires TLS. Use natss:// or the option tls')
  if (is(ErrorCode.ServerOptionNotAvailable)) return tlsFailed('offers no TLS on this port')
  const hungUp =
    is('EPIPE', 'ECONNRESET', 'EPROTO') || (is(ErrorCode.ConnectionRefused) && chainedError?.code === undefined)
  // TLS 1.3 refuses a client after the handshake, and the end of the connection can overtake the reason.
  if (hungUp && signingIn && tls !== undefined) {
    return tlsFailed(
      'hung up right after the TLS handshake. It may want a client certificate that it trusts, or be restarting',
    )
  }
  if (!hungUp && !is(ErrorCode.Timeout) && !(cause instanceof HandshakeTimeout)) return chainedError ?? cause
  const problem = hungUp
    ? 'the server hung up during the handshake'
    : 'the server did not complete the handshake in time'
  const hint = ' (one that has handshake_first needs TLS, and clientOptions: { tls: { handshakeFirst: true } })'
  return new Error(signingIn || clientOptions?.tls?.handshakeFirst ? problem : problem + hint, { cause })
}
