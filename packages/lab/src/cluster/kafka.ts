import { connect } from 'node:net'
import { host } from '../catalog.js'
import type { Inspector, Replicated } from './inspector.js'

interface Metadata {
  brokers: number
  partitions: Replicated[]
}

/** Asks in Kafka's own protocol, since Kafka's admin tools are not among the server's artifacts. */
export const kafkaInspector: Inspector = {
  async isFormed(nodes) {
    const views = await Promise.all(nodes.map(({ ports }) => metadata(ports.client)))
    return views.every(({ brokers }) => brokers === nodes.length)
  },
  resources: async ([{ ports }]) => (await metadata(ports.client)).partitions,
}

/** Metadata v1, for all topics. */
const request = Buffer.from('0000000e' + '00030001' + '00000001' + 'ffff' + 'ffffffff', 'hex')

async function metadata(port: number): Promise<Metadata> {
  const socket = connect({ host, port, signal: AbortSignal.timeout(10_000) })
  socket.write(request)
  let reply = Buffer.alloc(0)
  for await (const chunk of socket) {
    reply = Buffer.concat([reply, chunk as Buffer])
    if (reply.length >= 4 && reply.length >= 4 + reply.readInt32BE()) return decode(reply)
  }
  throw new Error(`Kafka on port ${port} closed the connection without an answer.`)
}

function decode(reply: Buffer): Metadata {
  let offset = 0
  const take = (bytes: number): Buffer => reply.subarray(offset, (offset += bytes))
  const int32 = (): number => take(4).readInt32BE()
  const string = (): string => take(Math.max(0, take(2).readInt16BE())).toString()
  const array = <T>(item: () => T): T[] => Array.from({ length: int32() }, item)

  take(8) // size, correlation id
  const brokers = array(() => ({ id: int32(), host: string(), port: int32(), rack: string() })).length
  take(4) // controller
  const topics = array(() => {
    take(2) // error code
    const topic = string()
    take(1) // internal
    return array((): Replicated => {
      take(2) // error code
      const [partition, leader] = [int32(), int32()]
      return {
        name: `${topic}/${partition}`,
        live: !/-(dead|wait|order)$/.test(topic),
        leader: leader < 0 ? undefined : String(leader),
        replicas: array(int32).length,
        current: array(int32).length,
      }
    })
  })
  return { brokers, partitions: topics.flat() }
}
