import {
  checkRequeued,
  knownTime,
  type DeadLetterQueue,
  type Failure,
  type Message,
  type StoredLetter,
  type Subscription,
} from '@waybill/core/transport'
import { CompactedKeyIndex } from './compacted-key-index.js'
import type { Cluster } from '../client/cluster/cluster.js'
import { unconfirmed } from '../client/producer/produce-results.js'
import { readLog } from '../client/fetching/log-reader.js'
import { deadTopicOf, hasRedriveTopic, redriveTopicOf, topicOf, waitTopicOf } from '../topology/names.js'
import type { LogRecord } from '../client/protocol/batch-reader.js'
import { sourcePartitionOf, withSourceOffset } from './redrives.js'
import type { Sender } from '../sending/sender.js'
import { tierFor } from '../delays/tiers.js'
import { fromCopy, keyText, toRecord } from '../wire.js'

const PAGE_LETTERS = 500

/** One compacted partition, keyed by `ref`, in which a tombstone removes a letter. */
export function kafkaDeadLetters(cluster: Cluster, sender: Sender, subscription: Subscription): DeadLetterQueue {
  const { channel, group } = subscription
  const topic = deadTopicOf(subscription)

  const toDeadLetter = (record: LogRecord): StoredLetter => {
    const message = fromCopy(record)
    const key = Buffer.from(record.key ?? [])
    return {
      message: { ...message, failure: message.failure ?? foreignFailure(key, record) },
      remove: () => sender.store(topic, 0, { key, value: null, headers: {} }),
    }
  }

  async function sendAgain(message: Message): Promise<void> {
    if (!channel.ordered) return sender.store(waitTopicOf(subscription), tierFor(0), toRecord(message, undefined))
    const source = topicOf(channel)
    const partition = sourcePartitionOf(message, (await cluster.leadersOf(source)).length)
    if (!hasRedriveTopic(subscription)) {
      return sender.store(source, partition, toRecord({ ...message, onlyGroup: group }, message.key))
    }
    const end = await cluster.retry(() => cluster.offsetAt('end', source, partition))
    return sender.store(redriveTopicOf(subscription), partition, withSourceOffset(toRecord(message, message.key), end))
  }

  return {
    write: (letter) => sender.store(topic, 0, toRecord(letter, letter.failure.ref), letter),

    async *scan() {
      const start = await cluster.retry(() => cluster.offsetAt('beginning', topic, 0))
      const end = await cluster.retry(() => cluster.offsetAt('end', topic, 0))
      for (let from = start; from < end;) {
        const index = new CompactedKeyIndex(from)
        for await (const records of readLog(cluster, { topic, partition: 0, from, end })) {
          index.add(records)
          if (index.isExhausted) break
        }
        from = index.fullAt ?? end
        const live = new Set(index.offsets)
        const [first = from] = live
        for await (const records of readLog(cluster, { topic, partition: 0, from: first, end: from })) {
          const letters = records.filter(({ offset }) => live.has(offset))
          while (letters.length > 0) yield letters.splice(0, PAGE_LETTERS).map(toDeadLetter)
        }
      }
    },

    requeue: (message) => sendAgain(message).catch((cause: unknown) => checkRequeued(subscription, unconfirmed(cause))),
  }
}

function foreignFailure(key: Buffer, { createdAt }: LogRecord): Failure {
  const error = 'Something other than Waybill wrote this record to the dead-letter topic.'
  return { ref: keyText(key), reason: 'moved-by-broker', error, attempts: 0, failedAt: knownTime(createdAt) ?? 0 }
}
