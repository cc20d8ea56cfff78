import { isIP } from 'node:net'
import type { ConnectionOptions as NodeTlsOptions } from 'node:tls'
import {
  ignore,
  lifetime,
  loadTls,
  messageOf,
  tlsFailure,
  unlessAborted,
  WaybillError,
  type ConnectionContext,
} from '@waybill/core/transport'
import { connect, ErrorCode, type Authenticator, type ConnectionOptions, type NatsConnection } from 'nats'
import { HandshakeTimeout, preflight } from './preflight.js'
import { loadCreds } from './creds.js'
import { DEFAULT_PORT } from '../limits.js'
import type { Settings } from '../options.js'

type Caller = Pick<ConnectionContext, 'service' | 'signal'>

/** Connects to the first server that answers, starting at a random one. The socket ends when the signal aborts. */
export async function dial(settings: Settings, { service, signal }: Caller): Promise<NatsConnection> {
  const { hosts, clientOptions: { authenticator, tls: ownTls, ...passed } = {} } = settings
  const [tls, creds] = await Promise.all([loadTls(settings.tls), loadCreds(settings)])
  const authenticators = [creds ?? [], authenticator ?? []].flat() as Authenticator[]
  const timeout = Math.ceil(settings.connectTimeoutMs / hosts.length)
  const options: ConnectionOptions = {
    ...passed,
    name: passed.name ?? service,
    user: settings.username,
    pass: settings.password,
    token: settings.token,
    reconnect: false,
    // Otherwise each request captures two stack traces.
    noAsyncTraces: true,
    ignoreClusterUpdates: true,
    // The client's own look-up cannot be cancelled, and skips the hosts file.
    resolve: false,
  }
  const first = Math.floor(Math.random() * hosts.length)
  let failure: unknown
  for (const server of [...hosts.slice(first), ...hosts.slice(0, first)]) {
    const attempt = lifetime(signal)
    let signingIn = false
    const notice = (): void => void (signingIn = true)
    try {
      // With `undefined` the client would take up an offer of TLS, and check the certificate against the wrong name.
      const secured = tls ? { ...verifying(tls, server), ...ownTls } : null
      const leftMs = await preflight(addressOf(server), secured, timeout, attempt.signal)
      const connecting = connect({
        ...options,
        authenticator: [notice, ...authenticators],
        servers: server,
        timeout: leftMs,
        tls: secured as ConnectionOptions['tls'],
      })
      return await closedWith(attempt.signal, connecting)
    } catch (error) {
      attempt.abort()
      signal.throwIfAborted()
      const explained = explain(error, settings, signingIn)
      if (explained instanceof WaybillError && explained.code === 'AUTHENTICATION_FAILED') throw explained
      // One server's refusal tells more than another's silence.
      if (!(failure instanceof WaybillError || tlsFailure(failure, 'NATS'))) failure = explained
    }
  }
  throw failure
}

function addressOf(server: string): { host: string; port: number } {
  const host = server.replace(/:\d+$/, '').replace(/^\[|\]$/g, '')
  return { host, port: Number(/:(\d+)$/.exec(server)?.[1] ?? DEFAULT_PORT) }
}

/** The client hands these to Node. Without `host`, the certificate of an IP address is checked against `localhost`. */
function verifying(tls: NodeTlsOptions, server: string): NodeTlsOptions {
  const host = tls.servername ?? addressOf(server).host
  return { ...tls, host, servername: isIP(host) === 0 ? host : '' }
}

/** Rejects as soon as `signal` aborts. A connection that comes about afterwards is closed at once. */
function closedWith(signal: AbortSignal, connecting: Promise<NatsConnection>): Promise<NatsConnection> {
  connecting.then((connection) => {
    const close = (): void => void connection.close().catch(ignore)
    if (signal.aborted) close()
    else signal.addEventListener('abort', close)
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
