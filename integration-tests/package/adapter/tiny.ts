// A whole transport, written on `waybill/transport` alone. Its broker is a few maps inside the process.
import {
  defineOptions,
  defineTransport,
  hasQueue,
  METADATA_RESERVE_BYTES,
  type Connection,
  type ConnectionContext,
  type Probe,
} from 'waybill/transport'
import { deadLettersOf, queueOf, targetsOf, topology } from './broker.js'

const MAX_MESSAGE_BYTES = 512 * 1024
const MAX_BODY_BYTES = MAX_MESSAGE_BYTES - METADATA_RESERVE_BYTES

/** Stands in for a request to the broker: it ends later, and a failure is a rejection. */
const request = <T>(work: () => T): Promise<T> => Promise.resolve().then(work)

function connect({ signal }: ConnectionContext): Connection {
  return {
    topology,
    send: (channel, batch) =>
      request(() => {
        for (const queue of targetsOf(channel)) for (const message of batch) queue.push(message)
        return batch.map(() => ({ status: 'stored' }))
      }),
    consume: ({ name }, intake) => request(() => queueOf(name).consume(intake, signal)),
    defer: ({ name }, message, delayMs) => request(() => queueOf(name).push(message, delayMs)),
    deadLetters: ({ name }) => ({
      write: (letter) => request(() => void deadLettersOf(name).add(letter)),
      requeue: (message) => request(() => queueOf(name).push(message)),
      async *scan() {
        const letters = await request(() => deadLettersOf(name))
        for (const message of [...letters])
          yield [{ message, remove: () => request(() => void letters.delete(message)) }]
      },
    }),
    stats: (subscription) =>
      request(() => ({
        ...queueOf(subscription.name).stats(),
        ...(hasQueue(subscription, 'dead-letters') && { deadLetters: deadLettersOf(subscription.name).size }),
      })),
    ping: () => Promise.resolve(),
    close: () => Promise.resolve(),
  }
}

export const { fromUrl } = defineTransport({
  name: 'Tiny',
  // It has no options of its own, and takes those for timing as every transport does.
  ...defineOptions({ transport: 'Tiny' }),
  load: () =>
    Promise.resolve({ connect: (_: unknown, context: ConnectionContext) => Promise.resolve(connect(context)) }),
  describe: () => ({
    address: 'tiny://',
    capabilities: {
      maxBodyBytes: { command: MAX_BODY_BYTES, event: MAX_BODY_BYTES },
      bodyCharset: 'unicode',
      maxLeaseMs: Infinity,
      maxRetentionMs: Infinity,
      partitioned: false,
      stuckKeyBlocks: 'key',
      shortestDeferMs: 1,
    },
    batch: { messages: 100, bytes: MAX_MESSAGE_BYTES, inFlight: 1 },
  }),
})

export function createProbe(): Probe {
  return {
    inProcess: true,
    textOnly: false,
    maxRawBytes: MAX_MESSAGE_BYTES,
    sendRaw: (channel, body) => request(() => targetsOf(channel).forEach((queue) => queue.push({ headers: {}, body }))),
  }
}
