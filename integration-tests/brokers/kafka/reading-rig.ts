/** What the tests of reading from Kafka share: a worker that notes what it hears, and a proxy for its fetches. */
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { deferred, ignore } from '@waybill/core/transport'
import type { TestContext } from 'vitest'
import { createBus, type Bus } from 'waybill'
import { kafka, type KafkaOptions } from 'waybill/kafka'
import { namespace } from './rig.js'

const FETCH = 1
const DELETE_RECORDS = 21

export const range = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, n) => from + n)

interface Worker {
  readonly bus: Bus
  readonly gaps: string[]
  readonly warnings: string[]
}

/** Starts buses that stop with the test. Concurrent tests must use their own context for that. */
export function workers({ onTestFinished }: TestContext, url: string) {
  return async (register: (bus: Bus) => unknown = ignore, options: Partial<KafkaOptions> = {}): Promise<Worker> => {
    const [gaps, warnings]: [string[], string[]] = [[], []]
    const warn = (_: unknown, text?: string): void => void warnings.push(text ?? '')
    const logger = { debug: ignore, info: ignore, warn, error: ignore }
    const transport = kafka({ hosts: [new URL(url).host], ...options })
    const bus = createBus({ service: 'test', namespace, logger, transport })
    onTestFinished(() => bus.stop({ timeoutMs: 0 }))
    bus.on('gap', ({ detail }) => void gaps.push(detail))
    register(bus)
    await bus.start()
    return { bus, gaps, warnings }
  }
}

interface FetchProxy {
  readonly options: Partial<KafkaOptions>
  /** May change the answer to a fetch in place. */
  alter: (answer: Buffer) => void
  /** Whether DeleteRecords is answered as for an account without the right. */
  forbidsDeletion: boolean
  /** Keeps new fetches from the broker until the returned function is called. */
  hold(): () => void
}

/** Stands between one bus and the one broker at `url`. */
export async function fetchProxy({ onTestFinished }: TestContext, url: string): Promise<FetchProxy> {
  let gate = Promise.resolve()
  const server = createServer((client) => {
    const broker = connect(Number(new URL(url).port), '127.0.0.1').setNoDelay(true)
    const apiKeys = new Map<number, number>()
    for (const [one, other] of [
      [client.setNoDelay(true), broker],
      [broker, client],
    ] as const) {
      one.on('error', ignore).on('close', () => other.destroy())
    }
    let forwarded = Promise.resolve()
    onFrames(client, (frame) => {
      const apiKey = frame.readInt16BE(4)
      apiKeys.set(frame.readInt32BE(8), apiKey)
      // Offset 0 deletes nothing. The request ends with its one partition's offset, and a timeout.
      if (apiKey === DELETE_RECORDS && proxy.forbidsDeletion) frame.writeBigInt64BE(0n, frame.length - 12)
      forwarded = forwarded.then(() => (apiKey === FETCH ? gate : undefined)).then(() => void broker.write(frame))
    })
    onFrames(broker, (frame) => {
      const apiKey = apiKeys.get(frame.readInt32BE(4))
      if (apiKey === FETCH) proxy.alter(frame)
      if (apiKey === DELETE_RECORDS && proxy.forbidsDeletion) frame.writeInt16BE(29, frame.length - 2)
      client.write(frame)
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const { port } = server.address() as AddressInfo
  const proxy: FetchProxy = {
    options: { clientOptions: { socketFactory: ({ onConnect }) => connect(port, '127.0.0.1', onConnect) } },
    alter: ignore,
    forbidsDeletion: false,
    hold() {
      const { promise, resolve } = deferred()
      gate = promise
      return resolve
    },
  }
  return proxy
}

function onFrames(socket: Socket, take: (frame: Buffer) => void): void {
  let rest = Buffer.alloc(0)
  socket.on('data', (chunk: Buffer) => {
    rest = Buffer.concat([rest, chunk])
    while (rest.length >= 4 && rest.length >= 4 + rest.readInt32BE(0)) {
      const length = 4 + rest.readInt32BE(0)
      take(rest.subarray(0, length))
      rest = rest.subarray(length)
    }
  })
}
