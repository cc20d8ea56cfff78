import type { Consumer, IHeaders, Message } from 'kafkajs'
import type { Trial } from '../../trial/trial.js'
import { batcher } from '../batcher.js'
import type { Contestant } from '../contestant.js'
import { decode, encode, idOf, newAttributes } from '../envelope.js'
import { ALL_REPLICAS, chosenPartition, createTopic, PARTITIONS, stickyPartitions, subscribe } from './topic.js'

const COMMIT_EVERY_MS = 100

/** kafkajs with batches across calls, sticky partitions, `eachBatch` and commits that nothing waits for. */
export const open: Contestant = async (trial, handle, { raw = false }) => {
  const kafka = await createTopic(trial)
  const consumer = await subscribe(trial, kafka)
  const finished = commitInBackground(trial, consumer)
  await consumer.run({
    autoCommit: false,
    partitionsConsumedConcurrently: PARTITIONS,
    async eachBatch({ batch }) {
      const running: Promise<void>[] = []
      for (const { value, headers } of batch.messages) {
        const run = handle(decode(String(value), raw), raw ? undefined : readHeaders(headers))
        if (run instanceof Promise) running.push(run)
      }
      await Promise.all(running)
      finished.set(batch.partition, Number(batch.lastOffset()))
    },
  })

  const producer = kafka.producer({ createPartitioner: chosenPartition })
  await producer.connect()
  trial.defer(() => producer.disconnect())
  const place = stickyPartitions()
  const send = batcher<Message>({ size: 512, inFlight: 5 }, (batch) =>
    producer.send({ topic: trial.name, acks: ALL_REPLICAS, messages: place(batch) }),
  )
  return (payment) => send({ value: encode(payment, raw), headers: raw ? undefined : newHeaders(), partition: 0 })
}

/** Gives the map in which to record each partition's last finished offset. */
function commitInBackground(trial: Trial, consumer: Consumer): Map<number, number> {
  const finished = new Map<number, number>()
  let committing = Promise.resolve()
  const timer = setInterval(() => {
    const offsets = [...finished].map(([partition, last]) => ({ topic: trial.name, partition, offset: `${last + 1}` }))
    finished.clear()
    if (offsets.length > 0) committing = committing.then(() => consumer.commitOffsets(offsets)).catch(trial.fail)
  }, COMMIT_EVERY_MS)
  trial.defer(() => {
    clearInterval(timer)
    return committing
  })
  return finished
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

function readHeaders({ ce_id, ce_type, ce_source, ce_time }: IHeaders = {}): string {
  return idOf({
    id: ce_id?.toString(),
    type: ce_type?.toString(),
    source: ce_source?.toString(),
    time: ce_time?.toString(),
  })
}
