import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { onTestFinished } from 'vitest'
import { ignore } from '@waybill/core/internal'

/** A TCP proxy on the loopback interface, which can fall silent. */
export interface TcpProxy {
  /** The server's URL, through the proxy. */
  readonly url: string
  /** From now on, every byte vanishes, and no connection is closed. */
  silence(): void
  /** New connections work again. The old ones stay silent, as after a failover. */
  restore(): void
  /** Closes every connection. */
  cut(): void
}

export async function proxyTo(target: string): Promise<TcpProxy> {
  const url = new URL(target)
  const port = Number(url.port)
  const sockets = new Set<Socket>()
  const dead = new WeakSet<Socket>()
  let silent = false
  const join = (from: Socket, to: Socket): void => {
    sockets.add(from)
    if (silent) dead.add(from)
    from.setNoDelay().on('error', ignore)
    from.on('data', (bytes) => dead.has(from) || to.write(bytes))
    from.on('close', () => to.destroy())
  }
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1')
    join(client, upstream)
    join(upstream, client)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const cut = (): void => sockets.forEach((socket) => socket.destroy())
  onTestFinished(() => {
    server.close()
    cut()
  })
  url.port = String((server.address() as AddressInfo).port)
  return {
    url: url.href,
    silence() {
      silent = true
      for (const socket of sockets) dead.add(socket)
    },
    restore: () => (silent = false),
    cut,
  }
}
