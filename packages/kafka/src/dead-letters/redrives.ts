/**
 * A redrive topic has one partition for each of the contract's topic, and the two have one owner. Each record names the
 * offset at which its source partition ended when it was written, and waits until its key has been delivered up to there.
 */
import { partitionFor, type Message, type ReceivedMessage } from 'waybill/transport'
import type { LogRecord, OutgoingRecord } from '../client/index.js'

const SOURCE_OFFSET_HEADER = 'ce_waybillbehind'

/** As an extension attribute it stays among the message's headers, and so with its dead letter. */
const SOURCE_PARTITION_HEADER = 'ce_kafkapartition'

export function withSourceOffset(record: OutgoingRecord, offset: number): OutgoingRecord {
  return { ...record, headers: { ...record.headers, [SOURCE_OFFSET_HEADER]: String(offset) } }
}

export function sourceOffsetOf({ headers }: LogRecord): number {
  return Number(headers[SOURCE_OFFSET_HEADER]) || 0
}

/** Another client may put a key in another partition than Waybill would, and its redrive must follow it there. */
export function withSourcePartition(message: ReceivedMessage, partition: number, partitions: number): ReceivedMessage {
  if (message.key === undefined || sourcePartitionOf(message, partitions) === partition) return message
  return { ...message, headers: { ...message.headers, [SOURCE_PARTITION_HEADER]: String(partition) } }
}

export function sourcePartitionOf({ key = '', headers }: Pick<Message, 'key' | 'headers'>, partitions: number): number {
  const noted = Number(headers[SOURCE_PARTITION_HEADER])
  return Number.isInteger(noted) && noted >= 0 && noted < partitions ? noted : partitionFor(key, partitions)
}
