import { randomInt } from 'node:crypto'
import { lifetime } from '../../support/async.js'
import { WaybillError } from '../../support/errors.js'
import { tlsFailure } from './tls-failure.js'

/** Splits `host` or `host:port`. An IPv6 address loses its brackets, as Node's sockets require. */
export function splitHost(host: string, defaultPort: number): { host: string; port: number } {
  const port = /:(\d+)$/.exec(host)
  return { host: host.slice(0, port?.index).replace(/^\[|\]$/g, ''), port: Number(port?.[1] ?? defaultPort) }
}

/** One try of {@link dialAny}. */
export interface DialAttempt {
  /** Aborts when this try fails, or with the signal of `dialAny`. Destroy the socket then. */
  readonly life: AbortController
  /** This host's share of the time. The try must end within it. */
  readonly timeoutMs: number
}

/**
 * Host failover: tries each host once, starting at the index `first` or at random, until one connects. A refused login
 * does not end the search, since one node can refuse what the others accept. If all fail, it rejects with the first
 * refusal (a `WaybillError` or a failed TLS handshake), which tells more than another host's silence.
 */
export async function dialAny<T>(
  hosts: readonly string[],
  dial: (host: string, attempt: DialAttempt) => Promise<T>,
  options: { readonly signal: AbortSignal; readonly timeoutMs: number; readonly first?: number },
): Promise<T> {
  if (hosts.length === 0) throw new WaybillError('INVALID_OPTIONS', 'There is no host to connect to.')
  const { signal, first = randomInt(hosts.length) } = options
  const timeoutMs = Math.ceil(options.timeoutMs / hosts.length)
  let failure: unknown
  signal.throwIfAborted()
  for (const host of [...hosts.slice(first), ...hosts.slice(0, first)]) {
    const life = lifetime(signal)
    try {
      return await dial(host, { life, timeoutMs })
    } catch (error) {
      life.abort(error)
      signal.throwIfAborted()
      if (!(failure instanceof WaybillError || tlsFailure(failure, host))) failure = error
    }
  }
  throw failure
}
