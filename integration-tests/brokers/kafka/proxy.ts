/** A proxy that knows where Kafka's frames begin and end, for answers that a real broker cannot be made to give. */
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { ignore } from '@waybill/core/transport'
import type { TestContext } from 'vitest'

export const Api = { Fetch: 1, Metadata: 3, Commit: 8, Join: 11, Heartbeat: 12, Versions: 18, Login: 36 } as const

export interface Exchange {
  readonly api: number
  /** With its header. */
  readonly request: Buffer
  /** What follows the correlation id. It may be changed in place. */
  readonly answer: Buffer
}

interface FrameProxy {
  readonly port: number
  /** The requests so far. */
  readonly requests: Omit<Exchange, 'answer'>[]
  /** May return another answer. While it waits, the later answers on that socket do too, as on a broker. */
  alter: (exchange: Exchange) => unknown
  count(api: number): number
}

export async function frameProxy({ onTestFinished }: TestContext, brokerPort: number): Promise<FrameProxy> {
  const server = createServer({ noDelay: true }, (client) => {
    const broker = connect({ host: '127.0.0.1', port: brokerPort, noDelay: true })
    const pending: Omit<Exchange, 'answer'>[] = []
    let forwarded = Promise.resolve()
    client.on('error', ignore).on('close', () => broker.destroy())
    broker.on('error', ignore).on('close', () => void forwarded.then(() => client.end()))
    onFrames(client, (request) => {
      const asked = { api: request.readInt16BE(), request }
      pending.push(asked)
      proxy.requests.push(asked)
      broker.write(framed(request))
    })
    onFrames(broker, (frame) => {
      const exchange = { ...(pending.shift() as Omit<Exchange, 'answer'>), answer: frame.subarray(4) }
      forwarded = forwarded.then(async () => {
        const other = await proxy.alter(exchange)
        client.write(framed(frame.subarray(0, 4), Buffer.isBuffer(other) ? other : exchange.answer))
      })
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const proxy: FrameProxy = {
    port: (server.address() as AddressInfo).port,
    requests: [],
    alter: ignore,
    count: (api) => proxy.requests.filter((request) => request.api === api).length,
  }
  return proxy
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
