import { Consumer, Producer, stringDeserializers, stringSerializers } from '@platformatic/kafka'
import type { CommitOptionsPartition, MessageToProduce } from '@platformatic/kafka'
import type { Trial } from '../../trial/trial.js'
import { batcher } from '../batcher.js'
import type { Contestant } from '../contestant.js'
import { decode, encode, idOf, newAttributes } from '../envelope.js'
import { ALL_REPLICAS, configOf, createTopic, FETCH_WAIT, stickyPartitions } from './topic.js'

const COMMIT_EVERY_MS = 100

type TextConsumer = Consumer<string, string, string, string>

/** Platformatic's client with batches across calls, sticky partitions, a flowing stream and commits that nothing waits for. */
export const open: Contestant = async (trial, handle, { raw = false }) => {
  await createTopic(trial)
  const client = { clientId: trial.name, bootstrapBrokers: configOf(trial).brokers }
  const consumer: TextConsumer = new Consumer({ ...client, groupId: trial.name, deserializers: stringDeserializers })
  trial.defer(() => consumer.close(true))
  const stream = await consumer.consume({
    topics: [trial.name],
    mode: 'earliest',
    autocommit: false,
    maxWaitTime: FETCH_WAIT.maxWaitTimeInMs,
  })
  const handled = commitInBackground(trial, consumer)
  stream.on('error', trial.fail)
  stream.on('data', (message) => {
    handled(message, handle(decode(message.value, raw), raw ? undefined : readHeaders(message.headers)))
  })

  const producer = new Producer({ ...client, acks: ALL_REPLICAS, serializers: stringSerializers })
  trial.defer(() => producer.close())
  const place = stickyPartitions()
  const send = batcher<MessageToProduce<string, string, string, string>>({ size: 512, inFlight: 5 }, (batch) =>
    producer.send({ messages: place(batch) }),
  )
  return (payment) =>
    send({ topic: trial.name, value: encode(payment, raw), headers: raw ? undefined : newHeaders(), partition: 0 })
}

/** Gives the function that notes each record and its handler. An offset is committed once all handlers before it have finished. */
function commitInBackground(
  trial: Trial,
  consumer: TextConsumer,
): (record: CommitOptionsPartition, run: Promise<void> | void) => void {
  const latest = new Map<number, CommitOptionsPartition>()
  const running: Promise<void>[] = []
  let committing: Promise<unknown> = Promise.resolve()
  const timer = setInterval(() => {
    const offsets = [...latest.values()].map(({ topic, partition, offset, leaderEpoch }) => {
      return { topic, partition, offset: offset + 1n, leaderEpoch }
    })
    latest.clear()
    if (offsets.length === 0) return
    committing = Promise.all([committing, ...running.splice(0)])
      .then(() => consumer.commit({ offsets }))
      .catch(trial.fail)
  }, COMMIT_EVERY_MS)
  trial.defer(() => {
    clearInterval(timer)
    return committing
  })
  return (record, run) => {
    latest.set(record.partition, record)
    if (run instanceof Promise) running.push(run)
  }
}

function newHeaders(): Record<string, string> {
  const { id, type, source, time } = newAttributes()
  return {
    ce_specversion: '1.0',
    ce_id: id,
    ce_type: type,
    ce_source: source,
    ce_time: time,
    'content-type': 'application/json',
  }
}

function readHeaders(headers: ReadonlyMap<string, string>): string {
  return idOf({
    id: headers.get('ce_id'),
    type: headers.get('ce_type'),
    source: headers.get('ce_source'),
    time: headers.get('ce_time'),
  })
}
