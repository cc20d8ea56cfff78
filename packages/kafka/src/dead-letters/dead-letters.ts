import {
  checkRequeued,
  movedByBroker,
  type DeadLetterQueue,
  type Message,
  type StoredLetter,
  type Subscription,
} from 'waybill/transport'
import { unconfirmed, type KafkaClient, type LogRecord } from '../client/index.js'
import { tierFor } from '../delays/tiers.js'
import { rethrow } from '../errors.js'
import { toSendResult, type KafkaSender } from '../sending/sender.js'
import { deadTopicOf, hasRedriveTopic, redriveTopicOf, topicOf, waitTopicOf } from '../topology/names.js'
import { fromCopy, keyText, toRecord } from '../wire.js'
import { CompactedKeyIndex } from './compacted-key-index.js'
import { sourcePartitionOf, withSourceOffset } from './redrives.js'

const PAGE_SIZE = 500
const FOREIGN_RECORD = 'Something other than Waybill wrote this record to the dead-letter topic.'

/** The dead letters lie in one compacted partition, keyed by `ref`. A tombstone removes one. */
export function kafkaDeadLetters(
  client: KafkaClient,
  sender: KafkaSender,
  subscription: Subscription,
): DeadLetterQueue {
  const { channel, group } = subscription
  const topic = deadTopicOf(subscription)

  function toDeadLetter(record: LogRecord): StoredLetter {
    const message = fromCopy(record)
    const key = Buffer.from(record.key ?? [])
    const failure =
      message.failure ?? movedByBroker({ ref: keyText(key), error: FOREIGN_RECORD, failedAt: record.createdAt })
    return {
      message: { ...message, failure },
      remove: () => sender.store(topic, 0, { key, value: null, headers: {} }).catch(rethrow),
    }
  }

  async function requeue(message: Message): Promise<void> {
    if (!channel.ordered) return sender.store(waitTopicOf(subscription), tierFor(0), toRecord(message, undefined))
    const source = topicOf(channel)
    const partition = sourcePartitionOf(message, (await client.metadata.leadersOf(source)).length)
    if (!hasRedriveTopic(subscription)) {
      return sender.store(source, partition, toRecord({ ...message, onlyGroup: group }, message.key))
    }
    const end = await client.retry(() => client.logs.offsetAt('end', source, partition))
    return sender.store(redriveTopicOf(subscription), partition, withSourceOffset(toRecord(message, message.key), end))
  }

  return {
    write: (letter) => sender.store(topic, 0, toRecord(letter, letter.failure.ref), letter).catch(rethrow),
    async *scan() {
      try {
        for await (const records of currentRecordsOf(client, topic)) yield records.map(toDeadLetter)
      } catch (error) {
        rethrow(error)
      }
    },
    requeue: (message) =>
      requeue(message).catch((cause: unknown) => checkRequeued(subscription, toSendResult(unconfirmed(cause)))),
  }
}

/** Yields, in pages, the records that compaction would leave. One pass finds their offsets, and a second reads them. */
async function* currentRecordsOf(client: KafkaClient, topic: string): AsyncGenerator<LogRecord[]> {
  const { logs } = client
  const start = await client.retry(() => logs.offsetAt('beginning', topic, 0))
  const end = await client.retry(() => logs.offsetAt('end', topic, 0))
  for (let from = start; from < end;) {
    const index = new CompactedKeyIndex(from)
    for await (const records of logs.read({ topic, partition: 0, from, end })) {
      index.add(records)
      if (index.isExhausted) break
    }
    from = index.fullAt ?? end
    const current = new Set(index.offsets)
    const [first = from] = current
    for await (const records of logs.read({ topic, partition: 0, from: first, end: from })) {
      const wanted = records.filter(({ offset }) => current.has(offset))
      while (wanted.length > 0) yield wanted.splice(0, PAGE_SIZE)
    }
  }
}
