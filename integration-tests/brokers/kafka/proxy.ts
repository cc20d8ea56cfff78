/** A loopback proxy that knows where Kafka's frames begin and end, for what a real broker cannot be made to do. */
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { deferred, ignore } from '@waybill/core/internal'
import type { TestContext } from 'vitest'
import type { KafkaOptions } from 'waybill/kafka'

export const Api = {
  Produce: 0,
  Fetch: 1,
  Metadata: 3,
  OffsetCommit: 8,
  JoinGroup: 11,
  Heartbeat: 12,
  ApiVersions: 18,
  CreateTopics: 19,
  DeleteRecords: 21,
  DescribeConfigs: 32,
  SaslAuthenticate: 36,
} as const

export interface ProxiedRequest {
  readonly api: number
  /** With its header. It may be changed in place. */
  readonly request: Buffer
  /** Resolves when the broker has responded. */
  readonly responded: Promise<void>
  /** Closes the client's socket. */
  readonly disconnect: () => void
}

export interface Exchange extends ProxiedRequest {
  /** What follows the correlation id. It may be changed in place. */
  readonly response: Buffer
}

/** What becomes of a request. Default: it goes on to the broker. */
type Verdict = { readonly forward: Buffer } | { readonly respond: Buffer } | undefined

export interface KafkaProxy {
  readonly port: number
  /** Makes a transport open all its sockets to this proxy. */
  readonly options: Pick<KafkaOptions, 'clientOptions'>
  /** The requests so far. */
  readonly requests: ProxiedRequest[]
  count(api: number): number
  /** While it waits, the later requests on that socket wait too. They reach the broker even if the client has gone. */
  onRequest: (request: ProxiedRequest) => Verdict | Promise<Verdict>
  /** May return another response. While it waits, the later responses on that socket wait too, as on a broker. */
  onResponse: (exchange: Exchange) => unknown
}

/** `broker` is a port on loopback, or a broker's URL. */
export async function kafkaProxy({ onTestFinished }: TestContext, broker: number | string): Promise<KafkaProxy> {
  const brokerPort = typeof broker === 'number' ? broker : Number(new URL(broker).port)
  const sockets: Socket[] = []
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: brokerPort, noDelay: true })
    sockets.push(client, upstream)
    forwardFrames(proxy, client, upstream)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  const { port } = server.address() as AddressInfo
  const proxy: KafkaProxy = {
    port,
    options: {
      clientOptions: {
        socketFactory: ({ onConnect }) => connect({ host: '127.0.0.1', port, noDelay: true }, onConnect),
      },
    },
    requests: [],
    count: (api) => proxy.requests.filter((request) => request.api === api).length,
    onRequest: () => undefined,
    onResponse: ignore,
  }
  return proxy
}

/** Keeps new fetches from the broker until the returned function is called. */
export function holdFetches(proxy: KafkaProxy): () => void {
  const { promise, resolve } = deferred<undefined>()
  proxy.onRequest = ({ api }) => (api === Api.Fetch ? promise : undefined)
  return () => resolve(undefined)
}

/** Makes the broker seem to offer only these versions of one request. */
export function offerVersions(proxy: KafkaProxy, key: number, min: number, max: number): void {
  proxy.onResponse = ({ api, response }) => {
    for (let at = 6; api === Api.ApiVersions && at < response.length - 4; at += 6) {
      if (response.readInt16BE(at) === key) response.writeInt32BE((min << 16) | max, at + 2)
    }
  }
}

function forwardFrames(proxy: KafkaProxy, client: Socket, broker: Socket): void {
  const pending: { readonly proxied: ProxiedRequest; readonly resolve: () => void }[] = []
  let [requests, responses] = [Promise.resolve(), Promise.resolve()]
  client.on('error', ignore).on('close', () => {
    void requests.then(() => pending.at(-1)?.proxied.responded).then(() => broker.destroy())
  })
  broker.on('error', ignore).on('close', () => void responses.then(() => client.end()))

  onFrames(client, (request) => {
    const { promise: responded, resolve } = deferred()
    const proxied = { api: request.readInt16BE(), request, responded, disconnect: () => void client.destroy() }
    proxy.requests.push(proxied)
    requests = requests.then(async () => {
      const verdict = await proxy.onRequest(proxied)
      if (verdict !== undefined && 'respond' in verdict) {
        const correlationId = request.subarray(4, 8)
        client.write(framed(correlationId, verdict.respond))
        return
      }
      pending.push({ proxied, resolve })
      broker.write(framed(verdict?.forward ?? request))
    })
  })

  onFrames(broker, (frame) => {
    const { proxied, resolve } = pending.shift() as (typeof pending)[number]
    const [correlationId, response] = [frame.subarray(0, 4), frame.subarray(4)]
    resolve()
    responses = responses.then(async () => {
      const other = await proxy.onResponse({ ...proxied, response })
      client.write(framed(correlationId, Buffer.isBuffer(other) ? other : response))
    })
  })
}

function framed(...parts: Buffer[]): Buffer {
  const frame = Buffer.concat([Buffer.alloc(4), ...parts])
  frame.writeInt32BE(frame.length - 4)
  return frame
}

function onFrames(socket: Socket, take: (frame: Buffer) => void): void {
  let rest = Buffer.alloc(0)
  socket.on('data', (chunk: Buffer) => {
    rest = Buffer.concat([rest, chunk])
    while (rest.length >= 4 && rest.length >= 4 + rest.readInt32BE()) {
      const end = 4 + rest.readInt32BE()
      take(rest.subarray(4, end))
      rest = rest.subarray(end)
    }
  })
}
