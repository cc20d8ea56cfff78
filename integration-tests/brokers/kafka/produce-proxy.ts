/** A loopback proxy to the lab's Kafka that decides the fate of each Produce request. */
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { ignore, type Transport } from '@waybill/core/transport'
import { onTestFinished } from 'vitest'
import { kafka, type KafkaOptions } from 'waybill/kafka'
import { url } from './rig.js'

const PRODUCE = 0

/** `hold`: it reaches the broker only at `release`. A number: partition 0 is answered with that code, and gets nothing. */
type Fate = 'hold' | 'lose the answer' | number | undefined

interface ProduceProxy {
  readonly transport: Transport
  readonly requests: () => number
  /** Lets the held requests through, and resolves when the broker has answered them. */
  readonly release: () => Promise<unknown>
}

/** `fateOf` gets the request's bytes and its number, from 1. */
export async function produceProxy(
  fateOf: (request: Buffer, count: number) => Fate,
  options: Partial<KafkaOptions> = {},
): Promise<ProduceProxy> {
  const { hostname, port, host } = new URL(url)
  const sockets: Socket[] = []
  const held: (() => Promise<unknown>)[] = []
  let requests = 0
  const server = createServer((client) => {
    const broker = connect(Number(port), hostname).setNoDelay(true).on('error', ignore)
    sockets.push(client.setNoDelay(true).on('error', ignore), broker)
    broker.pipe(client)
    let buffered = Buffer.alloc(0)
    let holding = false
    client.on('data', (bytes: Buffer) => {
      buffered = Buffer.concat([buffered, bytes])
      while (!holding && buffered.length >= 4 && buffered.length >= 4 + buffered.readInt32BE()) {
        const request = buffered.subarray(0, 4 + buffered.readInt32BE())
        buffered = buffered.subarray(request.length)
        const fate = request.readInt16BE(4) === PRODUCE ? fateOf(request, ++requests) : undefined
        if (fate === undefined) broker.write(request)
        else if (typeof fate === 'number') client.write(refusal(request, fate))
        else {
          holding = true
          broker.unpipe(client)
          const forward = (): Promise<unknown> => {
            broker.resume().write(request)
            return once(broker, 'data')
          }
          if (fate === 'hold') held.push(forward)
          else void forward().then(() => client.destroy())
        }
      }
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  const socketFactory = ({ onConnect }: { onConnect: () => void }): Socket =>
    connect((server.address() as AddressInfo).port, '127.0.0.1', onConnect).setNoDelay(true)
  return {
    transport: kafka({ hosts: [host], ...options, clientOptions: { socketFactory } }),
    requests: () => requests,
    release: () => Promise.all(held.splice(0).map((forward) => forward())),
  }
}

/** Version 7 of the response, for a topic with no name. */
function refusal(request: Buffer, code: number): Buffer {
  const response = Buffer.alloc(52)
  response.writeInt32BE(response.length - 4)
  request.copy(response, 4, 8, 12)
  response.writeInt32BE(1, 8)
  response.writeInt32BE(1, 14)
  response.writeInt16BE(code, 22)
  return response
}
