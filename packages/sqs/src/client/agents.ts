import { Agent as HttpAgent } from 'node:http'
import { Agent as HttpsAgent, type RequestOptions } from 'node:https'
import type { Duplex } from 'node:stream'
import { loadTls, type TlsOptions } from 'waybill/transport'

interface Agents {
  readonly httpAgent: HttpAgent
  readonly httpsAgent: HttpsAgent
}

/**
 * The SDK's own agents stop at 50 sockets, and would keep deletes and extensions waiting behind long polls.
 * Every caller bounds its requests, so these agents need no limit.
 */
export function createAgents(tls: TlsOptions | undefined, signal: AbortSignal): Agents {
  const httpAgent = new HttpAgent({ keepAlive: true })
  const httpsAgent = tls === undefined ? new HttpsAgent({ keepAlive: true }) : new TlsReloadingAgent(tls, signal)
  signal.addEventListener('abort', () => [httpAgent, httpsAgent].forEach((agent) => agent.destroy()))
  return { httpAgent, httpsAgent }
}

/** Reads the TLS files for each new socket. The adapter never reconnects, and would otherwise miss a rotated certificate. */
class TlsReloadingAgent extends HttpsAgent {
  constructor(
    private readonly tls: TlsOptions,
    private readonly signal: AbortSignal,
  ) {
    // A resumed session would go on under the old certificate.
    super({ keepAlive: true, maxCachedSessions: 0 })
  }

  override createConnection(options: RequestOptions, done: (error: Error | null, socket: Duplex) => void): undefined {
    const open = async (): Promise<Duplex> => {
      const tls = await loadTls(this.tls)
      this.signal.throwIfAborted()
      return super.createConnection({ ...options, ...tls }) as Duplex
    }
    open().then((socket) => done(null, socket), done as (error: Error) => void)
  }
}
