// A whole transport, written on `waybill/transport` alone. Its broker is a few maps inside the process.
import {
  keepsCopies,
  METADATA_RESERVE_BYTES,
  type BrokerUrl,
  type Connection,
  type ConnectionContext,
  type Probe,
  type Timing,
  type Transport,
} from 'waybill/transport'
import { lettersOf, queueOf, routes, topology } from './broker.js'

const MAX_MESSAGE_BYTES = 512 * 1024
const TIMING: Timing = { connectTimeoutMs: 5000, requestTimeoutMs: 10_000, sendTimeoutMs: 30_000, leaseMs: 30_000 }

/** Stands in for a request to the broker: it ends later, and a failure is a rejection. */
const request = <T>(work: () => T): Promise<T> => Promise.resolve().then(work)

function connect({ signal }: ConnectionContext): Connection {
  return {
    topology,
    send: (channel, batch) =>
      request(() => {
        for (const queue of routes(channel)) for (const message of batch) queue.push(message)
        return batch.map(() => ({ status: 'stored' }))
      }),
    consume: ({ name }, intake) => request(() => queueOf(name).consume(intake, signal)),
    defer: ({ name }, message, delayMs) => request(() => queueOf(name).push(message, delayMs)),
    deadLetters: ({ name }) => ({
      write: (letter) => request(() => void lettersOf(name).add(letter)),
      requeue: (message) => request(() => queueOf(name).push(message)),
      async *scan() {
        const letters = await request(() => lettersOf(name))
        for (const message of [...letters])
          yield [{ message, remove: () => request(() => void letters.delete(message)) }]
      },
    }),
    stats: (subscription) =>
      request(() => ({
        ...queueOf(subscription.name).stats(),
        ...(keepsCopies(subscription) && { deadLetters: lettersOf(subscription.name).size }),
      })),
    ping: () => Promise.resolve(),
    close: () => Promise.resolve(),
  }
}

export function fromUrl({ query }: BrokerUrl): Promise<Transport> {
  const maxBodyBytes = MAX_MESSAGE_BYTES - METADATA_RESERVE_BYTES
  return Promise.resolve({
    name: 'Tiny',
    address: 'tiny://',
    capabilities: {
      maxBodyBytes: { command: maxBodyBytes, event: maxBodyBytes },
      bodyCharset: 'unicode',
      maxLeaseMs: Infinity,
      maxRetentionMs: Infinity,
      partitioned: false,
      stuckKeyBlocks: 'key',
      shortestDeferMs: 1,
    },
    timing: { ...TIMING, ...query },
    batch: { messages: 100, bytes: MAX_MESSAGE_BYTES, inFlight: 1 },
    connect: (context) => Promise.resolve(connect(context)),
  })
}

export function createProbe(): Probe {
  return {
    inProcess: true,
    textOnly: false,
    maxRawBytes: MAX_MESSAGE_BYTES,
    sendRaw: (channel, body) => request(() => routes(channel).forEach((queue) => queue.push({ headers: {}, body }))),
  }
}
