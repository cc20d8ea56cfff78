import { AMQPClient, type AMQPChannel, type AMQPProperties } from '@cloudamqp/amqp-client'
import type { Socket } from 'node:net'
import type { Trial } from '../../trial/trial.js'
import { PREFETCH, type Contestant } from '../contestant.js'
import { decode, encode, idOf, newAttributes } from '../envelope.js'
import { createQueue } from './queue.js'

const PERSISTENT = { deliveryMode: 2 }

/** CloudAMQP's client with a connection each way, coalesced writes, windowed confirms, a large prefetch and `multiple` acks. */
export const open: Contestant = async (trial, handle, { raw = false }) => {
  await createQueue(trial)
  const inlet = await openChannel(trial)
  const acknowledge = acknowledger(trial, inlet)
  trial.defer(() => new Promise((resolve) => setImmediate(resolve)))
  await inlet.basicQos(PREFETCH)
  await inlet.basicConsume(trial.name, { noAck: false }, (message) => {
    const { deliveryTag, properties } = message
    const run = handle(decode(message.bodyToString() ?? '', raw), raw ? undefined : readProperties(properties))
    if (run instanceof Promise) run.then(() => acknowledge(deliveryTag), trial.fail)
    else acknowledge(deliveryTag)
  })

  const outlet = await openChannel(trial)
  await outlet.confirmSelect()
  return (payment) =>
    outlet.basicPublish('', trial.name, Buffer.from(encode(payment, raw)), raw ? PERSISTENT : newProperties())
}

async function openChannel(trial: Trial): Promise<AMQPChannel> {
  const client = new AMQPClient(trial.url)
  await client.connect()
  trial.defer(() => client.close())
  if (client.socket !== undefined) coalesceWrites(client.socket.setNoDelay())
  return client.channel()
}

/** Left alone, the client makes a system call for each message. */
function coalesceWrites(socket: Socket): void {
  const write = socket.write.bind(socket)
  socket.write = ((...args: Parameters<Socket['write']>): boolean => {
    if (socket.writableCorked === 0) {
      socket.cork()
      process.nextTick(() => socket.uncork())
    }
    return write(...args)
  }) as Socket['write']
}

/** Once in a turn of the event loop, acknowledges all deliveries up to the first that is not finished. */
function acknowledger(trial: Trial, channel: AMQPChannel): (deliveryTag: number) => void {
  const finished = new Set<number>()
  let nextTag = 1
  let scheduled = false
  const flush = (): void => {
    scheduled = false
    const first = nextTag
    while (finished.delete(nextTag)) nextTag++
    if (nextTag > first) channel.basicAck(nextTag - 1, true).catch(trial.fail)
  }
  return (deliveryTag) => {
    finished.add(deliveryTag)
    if (!scheduled) setImmediate(flush)
    scheduled = true
  }
}

function newProperties(): AMQPProperties {
  const { id, type, source, time } = newAttributes()
  return {
    deliveryMode: 2,
    contentType: 'application/json',
    messageId: id,
    type,
    appId: source,
    timestamp: new Date(),
    headers: { 'ce-time': time },
  }
}

function readProperties({ messageId, type, appId, headers }: AMQPProperties): string {
  return idOf({ id: messageId, type, source: appId, time: headers?.['ce-time'] as string | undefined })
}
