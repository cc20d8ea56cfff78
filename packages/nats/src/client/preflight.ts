import { once } from 'node:events'
import { connect as connectTcp, type Socket } from 'node:net'
import { connect as connectTls, type ConnectionOptions } from 'node:tls'
import { ignore, lifetime } from 'waybill/transport'

export class HandshakeTimeout extends Error {}

/**
 * Waits on a socket of its own until a server has greeted and completed any TLS handshake, and then hangs up. It sends
 * no NATS credentials. Resolves with what is left of `timeoutMs`. The socket ends with `caller` at the latest.
 *
 * The `nats` client cannot cancel a dial. When a dial times out before this point, the client even leaves its socket
 * open, and that keeps the process alive. So the client is only given a server that has just answered.
 */
export async function preflight(
  address: { readonly host: string; readonly port: number },
  tls: (ConnectionOptions & { readonly handshakeFirst?: boolean | undefined }) | null,
  timeoutMs: number,
  caller: AbortSignal,
): Promise<number> {
  caller.throwIfAborted()
  const endsAt = performance.now() + timeoutMs
  const attempt = lifetime(caller)
  const { signal } = attempt
  const timer = setTimeout(() => attempt.abort(), timeoutMs)
  const tcp = connectTcp(address).on('error', ignore)
  let socket: Socket = tcp
  signal.addEventListener('abort', () => socket.destroy())
  const greeting = (): Promise<unknown> => once(socket, 'readable', { signal }).then((): unknown => socket.read())
  const handshake = (): Promise<unknown> => {
    socket = connectTls({ ...tls, socket: tcp }).on('error', ignore)
    return once(socket, 'secureConnect', { signal })
  }
  try {
    await once(tcp, 'connect', { signal }).catch((error: unknown) => {
      throw signal.aborted ? new Error(`no connection within ${timeoutMs} ms`) : error
    })
    const answered = tls?.handshakeFirst
      ? handshake().then(greeting)
      : greeting().then((bytes) => bytes && tls && handshake())
    // A refusal is an answer too. The client will get the same one, and can tell its cause.
    await answered.catch(ignore)
    if (signal.aborted) throw new HandshakeTimeout()
    // An orderly close, or the server would log a failed handshake.
    socket.end().resume()
    return Math.max(1, endsAt - performance.now())
  } finally {
    clearTimeout(timer)
  }
}
