import { Socket } from 'node:net'

export interface SocketReading {
  /** TCP connections that are open now. */
  readonly sockets: number
  /** How often the process has handed bytes to any of them. Buffers that go out together count once. */
  readonly writes: number
}

type Method = (this: Socket, ...args: unknown[]) => unknown

/**
 * Counts the TCP connections that this process opens from now on, with or without TLS. It changes `Socket` for good, so
 * it needs a process of its own. A proxy would count TCP segments and TLS records in place of writes.
 */
export function meterSockets(): () => SocketReading {
  const prototype = Socket.prototype as unknown as Record<'connect' | '_write' | '_writev', Method>
  const open = new Set<Socket>()
  let writes = 0
  const before = (name: keyof typeof prototype, watch: (socket: Socket) => void): void => {
    const original = prototype[name]
    prototype[name] = function (...args) {
      watch(this)
      return original.apply(this, args)
    }
  }
  before('connect', (socket) => {
    // A pipe has no port.
    socket.prependOnceListener('connect', () => socket.remotePort !== undefined && open.add(socket))
    socket.once('close', () => open.delete(socket))
  })
  // An HTTP client writes its request while the socket is still connecting.
  for (const name of ['_write', '_writev'] as const) {
    before(name, (socket) => (writes += Number(socket.connecting || open.has(socket))))
  }
  return () => ({ sockets: open.size, writes })
}
