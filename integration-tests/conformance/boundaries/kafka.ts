import { channelOf, parseBrokerUrl } from '@waybill/core/internal'
import kafkajs, { type ISocketFactory, type Kafka, type ProducerRecord } from 'kafkajs'
import assert from 'node:assert/strict'
import { connect } from 'node:net'
import type { CaseContext } from '../../../packages/conformance/src/context.js'
import { AT_LEAST_ONCE, BY_KEY, itemCommand } from '../../../packages/conformance/src/data.js'
import { until } from '../../../packages/conformance/src/wait.js'

/** One key in one partition, so that the handler sees the log's order. */
const Work = itemCommand({ ...BY_KEY, partitions: 1 })
const PRODUCER = { createPartitioner: kafkajs.Partitioners.DefaultPartitioner, maxInFlightRequests: 1 }
const PRODUCE_API_KEY = 0
const END = 'end'

function clientFor(context: CaseContext, socketFactory?: ISocketFactory): Kafka {
  return new kafkajs.Kafka({
    brokers: [...parseBrokerUrl(context.environment.address.url).hosts],
    connectionTimeout: 10_000,
    // kafkajs has other defaults under NODE_ENV=test.
    retry: { initialRetryTime: 300, retries: 8 },
    logLevel: kafkajs.logLevel.NOTHING,
    socketFactory,
  })
}

function record(context: CaseContext, text: string): ProducerRecord {
  return {
    topic: channelOf(Work, context.namespace).name,
    messages: [{ key: 'k', value: JSON.stringify({ n: 0, text }) }],
  }
}

/** Starts a Waybill handler. The result reads the log to its end, and returns what came since it was last called. */
async function reader(context: CaseContext): Promise<() => Promise<string[]>> {
  const seen: string[] = []
  const bus = context.bus()
  bus.handle(Work, AT_LEAST_ONCE, ({ text = '' }) => seen.push(text))
  await bus.start()
  return async () => {
    await bus.send(Work, { n: 0, text: END })
    await until('the end of the log', () => seen.includes(END))
    return seen.splice(0).slice(0, -1)
  }
}

export async function hidesAbortedTransactions(context: CaseContext): Promise<string> {
  const read = await reader(context)
  const producer = clientFor(context).producer({ ...PRODUCER, transactionalId: context.namespace })
  context.onCleanup(() => producer.disconnect())
  await producer.connect()
  const offsets = new Set<string | undefined>()
  for (const [index, end] of (['commit', 'abort', 'commit', 'abort'] as const).entries()) {
    const transaction = await producer.transaction()
    const [stored] = await transaction.send(record(context, `${end} ${index}`))
    offsets.add(stored?.baseOffset)
    await transaction[end]()
  }
  assert.equal(offsets.size, 4, 'the aborted records are in the log too')
  assert.deepEqual(await read(), ['commit 0', 'commit 2'])
  return (
    'Four transactions each wrote a record to the log, and two of them aborted. ' +
    'A Waybill handler saw the two committed records and neither aborted one.'
  )
}

export async function idempotentProducerLosesAMessage(context: CaseContext): Promise<string> {
  const read = await reader(context)
  const network = new LossyNetwork()
  const logAfter = async (sends: (send: (text: string) => Promise<unknown>) => Promise<unknown>): Promise<string[]> => {
    const producer = clientFor(context, network.socketFactory).producer({ ...PRODUCER, idempotent: true })
    context.onCleanup(() => producer.disconnect())
    await producer.connect()
    // With its metadata loaded, the producer has no other request under way when the answer is swallowed.
    await producer.send(record(context, 'warm-up'))
    await read()
    network.swallowNextAnswer()
    await sends((text) => producer.send(record(context, text)))
    await producer.disconnect()
    return read()
  }
  const serial = await logAfter((send) => send('A').then(() => send('B')))
  const concurrent = await logAfter((send) => Promise.all([send('A'), send('B')]))
  assert.equal(network.unanswered.length, 2, 'both acknowledgements were lost')
  assert.deepEqual(serial, ['A', 'B'], `one at a time, the log holds ${serial.join(', ')}`)
  // Concurrent sends do not always reach the wire in the order of their calls.
  const [first, second] = network.unanswered[1]?.includes('"text":"A"') ? (['A', 'B'] as const) : (['B', 'A'] as const)
  assert.deepEqual(concurrent, [first, first], `with concurrent sends, the log holds ${concurrent.join(', ')}`)
  Object.assign(context.measurements, {
    accepted: 2,
    lost: new Set(serial).size - new Set(concurrent).size,
    duplicated: concurrent.length - new Set(concurrent).size,
  })
  return (
    `A and B were sent at once, and the acknowledgement of ${first}, which went out first, was lost: both sends ` +
    `resolved, but the log held ${concurrent.join(', ')} and no ${second}. ` +
    `Sent one at a time with the same fault, the log held ${serial.join(', ')}.`
  )
}

/** Sockets for kafkajs that can let a Produce request through and break in place of its answer. */
class LossyNetwork {
  /** The requests whose answers were swallowed. */
  readonly unanswered: Buffer[] = []
  private armed = false

  swallowNextAnswer(): void {
    this.armed = true
  }

  readonly socketFactory: ISocketFactory = ({ host, port, onConnect }) => {
    const socket = connect({ host, port }, onConnect)
    const write = socket.write.bind(socket)
    socket.write = (request: Buffer) => {
      // A request begins with its length and its API key.
      if (this.armed && request.readInt16BE(4) === PRODUCE_API_KEY) {
        this.armed = false
        socket.removeAllListeners('data').once('data', () => {
          this.unanswered.push(request)
          socket.destroy(new Error('the connection was reset'))
        })
      }
      return write(request)
    }
    return socket
  }
}
