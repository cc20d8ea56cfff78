/**
 * Keeps an ordered redrive behind the records that its key already has waiting. Each partition of a redrive topic is
 * owned together with the contract's partition of the same number. A redriven record carries the offset at which that
 * partition ended, and waits until its key has been delivered up to there.
 */
import { partitionFor, type Message, type ReceivedMessage } from 'waybill/transport'
import type { LogRecord, OutgoingRecord } from '../client/index.js'

const SOURCE_OFFSET_HEADER = 'ce_waybillbehind'

/** Unlike a `ce_waybill` header, this one stays among the message's headers, and so is stored with its dead letter. */
const SOURCE_PARTITION_HEADER = 'ce_kafkapartition'

export function withSourceOffset(record: OutgoingRecord, offset: number): OutgoingRecord {
  return { ...record, headers: { ...record.headers, [SOURCE_OFFSET_HEADER]: String(offset) } }
}

export function sourceOffsetOf({ headers }: LogRecord): number {
  return Number(headers[SOURCE_OFFSET_HEADER]) || 0
}

/**
 * Notes the partition on a message that another client put where Waybill would not, so that its redrive goes to the
 * same one.
 */
export function withSourcePartition(message: ReceivedMessage, partition: number, partitions: number): ReceivedMessage {
  if (message.key === undefined || sourcePartitionOf(message, partitions) === partition) return message
  return { ...message, headers: { ...message.headers, [SOURCE_PARTITION_HEADER]: String(partition) } }
}

export function sourcePartitionOf({ key = '', headers }: Pick<Message, 'key' | 'headers'>, partitions: number): number {
  const noted = Number(headers[SOURCE_PARTITION_HEADER])
  return Number.isInteger(noted) && noted >= 0 && noted < partitions ? noted : partitionFor(key, partitions)
}
