/**
 * A redrive topic has one partition for each of the contract's topic, and the two have one owner. Each record names the
 * offset at which its source partition ended when it was written, and waits until its key has been delivered up to there.
 */
import { partitionFor, type Message, type ReceivedMessage } from '@waybill/core/transport'
import type { OutgoingRecord } from '../client/protocol/batch-writer.js'
import type { LogRecord } from '../client/protocol/batch-reader.js'

const BEHIND = 'ce_waybillbehind'

/** As an extension attribute it stays among the message's headers, and so with its dead letter. */
const ORIGIN = 'ce_kafkapartition'

export function placedBehind(record: OutgoingRecord, offset: number): OutgoingRecord {
  return { ...record, headers: { ...record.headers, [BEHIND]: String(offset) } }
}

export function placeOf({ headers }: LogRecord): number {
  return Number(headers[BEHIND]) || 0
}

/** Another client may put a key in another partition than Waybill would, and its redrive must follow it there. */
export function withOrigin(message: ReceivedMessage, partition: number, partitions: number): ReceivedMessage {
  if (message.key === undefined || originOf(message, partitions) === partition) return message
  return { ...message, headers: { ...message.headers, [ORIGIN]: String(partition) } }
}

export function originOf({ key = '', headers }: Pick<Message, 'key' | 'headers'>, partitions: number): number {
  const noted = Number(headers[ORIGIN])
  return Number.isInteger(noted) && noted >= 0 && noted < partitions ? noted : partitionFor(key, partitions)
}
