import { Socket, type TcpSocketConnectOpts } from 'node:net'
import type { Destination } from './proxy.js'

type Connect = (this: Socket, ...args: unknown[]) => Socket

/**
 * Sends every TCP connection of this process to the proxy, except those to `exceptPort`. The proxy's address in the URL
 * would not do: Kafka, and any cluster, tells its clients where to connect next. TLS still verifies the real host.
 */
export function redirectSockets(
  proxyPort: number,
  onConnect: (clientPort: number, destination: Destination) => void,
  exceptPort?: number,
): void {
  const prototype = Socket.prototype as unknown as { connect: Connect }
  const { connect } = prototype
  prototype.connect = function (...args) {
    // `net.connect` passes its arguments on as one array.
    const given = Array.isArray(args[0]) ? (args[0] as unknown[]) : args
    const [first, second] = given
    const options: Partial<TcpSocketConnectOpts> =
      typeof first === 'object'
        ? { ...first }
        : { port: Number(first), host: typeof second === 'string' ? second : undefined }
    if (!options.port || options.port === exceptPort) return connect.apply(this, args)
    const destination = { host: options.host ?? 'localhost', port: options.port }
    this.prependOnceListener('connect', () => onConnect(this.localPort ?? 0, destination))
    const listener = given.filter((each) => typeof each === 'function')
    return connect.call(this, { ...options, host: '127.0.0.1', port: proxyPort }, ...listener)
  }
}
