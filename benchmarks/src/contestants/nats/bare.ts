import { AckPolicy, createInbox, MsgHdrsImpl, type JsMsg, type MsgHdrs, type NatsConnection } from 'nats'
import type { Trial } from '../../trial/trial.js'
import { PREFETCH, type Contestant } from '../contestant.js'
import { decode, encode, idOf, newAttributes } from '../envelope.js'
import { createStream } from './stream.js'

/** nats.js with large pulls, and with publishes that go round its slow request path. */
export const open: Contestant = async (trial, handle, { raw = false }) => {
  const connection = await createStream(trial)
  const { consumers } = await connection.jetstreamManager()
  await consumers.add(trial.name, { durable_name: trial.name, ack_policy: AckPolicy.Explicit, max_ack_pending: -1 })
  const consumer = await connection.jetstream().consumers.get(trial.name, trial.name)
  const messages = await consumer.consume({
    max_messages: PREFETCH,
    callback(message) {
      const run = handle(decode(message.string(), raw), raw ? undefined : readHeaders(message))
      if (run instanceof Promise) run.then(() => message.ack(), trial.fail)
      else message.ack()
    },
  })
  trial.defer(() => messages.stop())

  const publish = publisher(trial, connection)
  return (payment) => publish(Buffer.from(encode(payment, raw)), raw ? undefined : newHeaders())
}

/** Waits for each PubAck on one subscription, without the timer and the errors that `publish` makes per call. */
function publisher(trial: Trial, connection: NatsConnection): (body: Buffer, head?: MsgHdrs) => Promise<void> {
  const inbox = `${createInbox()}.`
  const waiting = new Map<number, () => void>()
  let published = 0
  connection.subscribe(`${inbox}*`, {
    callback(error, reply) {
      if (error !== null) {
        trial.fail(error)
        return
      }
      const answer = reply.json<{ seq?: number; error?: unknown }>()
      if (answer.error !== undefined || answer.seq === undefined) trial.fail(answer)
      const token = Number(reply.subject.slice(inbox.length))
      waiting.get(token)?.()
      waiting.delete(token)
    },
  })
  return (body, head) =>
    new Promise((resolve) => {
      waiting.set(++published, resolve)
      connection.publish(trial.name, body, { reply: `${inbox}${published}`, headers: head })
    })
}

function newHeaders(): MsgHdrs {
  const { id, type, source, time } = newAttributes()
  // Unlike `append`, this neither checks the names nor compares them with each other.
  return MsgHdrsImpl.fromRecord({
    'Nats-Msg-Id': [id],
    'ce-datacontenttype': ['application/json'],
    'ce-specversion': ['1.0'],
    'ce-id': [id],
    'ce-type': [type],
    'ce-source': [source],
    'ce-time': [time],
  })
}

function readHeaders({ headers: head }: JsMsg): string {
  return idOf({
    id: head?.get('ce-id'),
    type: head?.get('ce-type'),
    source: head?.get('ce-source'),
    time: head?.get('ce-time'),
  })
}
