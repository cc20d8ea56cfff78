import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect as connectTcp, createServer, type AddressInfo, type Socket } from 'node:net'
import { channelOf, ignore } from '@waybill/core/internal'
import type { Server } from '@waybill/lab'
import { connect, type JetStreamManager, type NatsConnection } from 'nats'
import { beforeEach, type TestContext } from 'vitest'
import { createBus, transportFromUrl, type Bus, type Contract, type DeadLetter, type DeadLetters } from 'waybill'

export { eventually } from '../../support/wait.js'

/** Buses in one namespace, which are stopped after the test. */
export interface Buses {
  readonly namespace: string
  /** The messages that they logged as warnings. */
  readonly warnings: string[]
  readonly start: (url: string, register?: (bus: Bus) => void) => Promise<Bus>
}

export function busesOf({ onTestFinished }: TestContext): Buses {
  const namespace = `n${randomUUID().slice(0, 8)}`
  const warnings: string[] = []
  const warn = (_fields: object, message: string): void => void warnings.push(message)
  const logger = { debug: ignore, info: ignore, warn, error: ignore }
  return {
    namespace,
    warnings,
    async start(url, register = ignore) {
      const bus = createBus({ service: 'test', namespace, logger, transport: await transportFromUrl(url) })
      onTestFinished(() => bus.stop({ timeoutMs: 0 }))
      register(bus)
      await bus.start()
      return bus
    },
  }
}

/** One test's part of a shared server. */
export interface Rig {
  /** Every stream whose name starts with it is deleted after the test. */
  readonly namespace: string
  /** A connection of the `nats` client, as another program would have. */
  readonly bare: NatsConnection
  readonly manager: JetStreamManager
  readonly streamOf: (contract: Contract) => string
  /** The names of the namespace's streams, from every page of the server's list. */
  readonly streams: () => Promise<string[]>
  /** Starts a bus that is stopped after the test. */
  readonly started: (register?: (bus: Bus) => void, url?: string) => Promise<Bus>
}

export async function createRig(context: TestContext, serverUrl: string): Promise<Rig> {
  const { namespace, start } = busesOf(context)
  const bare = await connect({ servers: serverUrl })
  const manager = await bare.jetstreamManager({ timeout: 30_000 })
  async function streams(): Promise<string[]> {
    const own: string[] = []
    for await (const name of manager.streams.names()) if (name.startsWith(namespace)) own.push(name)
    return own
  }
  // These callbacks run in reverse order, so the buses have stopped by then.
  context.onTestFinished(async () => {
    await Promise.all((await streams()).map((name) => manager.streams.delete(name)))
    await bare.close()
  })
  return {
    namespace,
    bare,
    manager,
    streams,
    streamOf: (contract) => channelOf(contract, namespace).name,
    started: (register, url = serverUrl) => start(url, register),
  }
}

/** Returns a rig that is filled anew before each test. Concurrent tests call `createRig` instead. */
export function useRig(serverUrl: string): Rig {
  const rig = {} as Rig
  beforeEach(async (context) => void Object.assign(rig, await createRig(context, serverUrl)))
  return rig
}

interface TcpServer {
  readonly host: string
  /** The sockets that are open. */
  readonly sockets: ReadonlySet<Socket>
}

/** A loopback server that is closed after the test. */
export async function tcpServer(
  { onTestFinished }: TestContext,
  onSocket: (socket: Socket) => void,
): Promise<TcpServer> {
  const sockets = new Set<Socket>()
  const listener = createServer((socket) => {
    sockets.add(socket)
    socket.on('error', ignore).on('close', () => sockets.delete(socket))
    onSocket(socket)
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    listener.close()
  })
  return { sockets, host: `127.0.0.1:${(listener.address() as AddressInfo).port}` }
}

/** Returns what a proxy passes on in place of one read. `upstream` is the proxy's socket to the server. */
type Rewrite = (text: string, upstream: Socket) => string

/** A proxy to a server, which can change the traffic in each direction. */
export async function proxyTo(
  context: TestContext,
  serverUrl: string,
  { toServer = (text) => text, toClient = (text) => text }: { toServer?: Rewrite; toClient?: Rewrite },
): Promise<TcpServer & { url: string }> {
  const proxy = await tcpServer(context, (socket) => {
    const upstream = socketTo(serverUrl).on('error', ignore).setEncoding('latin1')
    upstream.on('data', (text: string) => socket.write(toClient(text, upstream), 'latin1'))
    upstream.on('end', () => socket.end())
    socket.setEncoding('latin1').on('data', (text: string) => upstream.write(toServer(text, upstream), 'latin1'))
    socket.on('close', () => upstream.destroy())
  })
  return { ...proxy, url: `nats://${proxy.host}` }
}

export function socketTo(serverUrl: string): Socket {
  const { port, hostname } = new URL(serverUrl)
  return connectTcp(Number(port), hostname)
}

export async function lettersIn(letters: DeadLetters): Promise<DeadLetter[]> {
  const all = []
  for await (const letter of letters.list()) all.push(letter)
  return all
}

/** Publishes header bytes that the client would refuse to write. */
export async function publishRaw(
  serverUrl: string,
  subject: string,
  headers: string,
  body: string,
  login = {},
): Promise<void> {
  const head = `NATS/1.0${headers}\r\n\r\n`
  const size = Buffer.byteLength(head)
  const socket = socketTo(serverUrl).resume()
  socket.write(`CONNECT ${JSON.stringify({ headers: true, verbose: false, ...login })}\r\n`)
  socket.end(`HPUB ${subject} ${size} ${size + Buffer.byteLength(body)}\r\n${head}${body}\r\n`)
  await once(socket, 'close')
}

export const enterLameDuckMode = (server: Server): Promise<void> => server.signal('SIGUSR2')

export function range(length: number, from = 0): number[] {
  return Array.from({ length }, (_, n) => from + n)
}
