/** Classifies the errors of a Produce request by what they say about its records. */
import { ClientError, Code, hasCode } from '../errors.js'

/** What became of one record. */
export type ProduceResult =
  | { readonly status: 'stored' }
  | {
      /**
       * - `unknown`: the record may have been stored.
       * - `unavailable`: it was not stored, and another attempt may succeed.
       * - `refused`: it was not stored, for a cause that someone must remove, such as a missing right.
       * - `invalid`: it was not stored, because it is too large.
       */
      readonly status: 'unknown' | 'unavailable' | 'refused' | 'invalid'
      readonly cause: unknown
    }

export const STORED: ProduceResult = { status: 'stored' }

function isTooLarge(error: unknown): boolean {
  return hasCode(error, Code.MESSAGE_TOO_LARGE, Code.RECORD_LIST_TOO_LARGE)
}

/** Whether a partition may have refused a whole batch for its size, or for one of its records. */
export function isBatchError(error: unknown): boolean {
  return isTooLarge(error) || hasCode(error, Code.INVALID_RECORD)
}

/** Whether another producer has this id, or the broker does not know it. */
export function isProducerIdError(error: unknown): boolean {
  return hasCode(error, Code.INVALID_PRODUCER_EPOCH, Code.INVALID_PRODUCER_ID_MAPPING, Code.PRODUCER_FENCED)
}

/**
 * Whether the partition will never accept a batch with these sequence numbers, as when it has lost the previous batch.
 */
export function isSequenceError(error: unknown): boolean {
  return isProducerIdError(error) || hasCode(error, Code.OUT_OF_ORDER_SEQUENCE_NUMBER, Code.UNKNOWN_PRODUCER_ID)
}

/** Explains a refusal of InitProducerId. */
export function producerIdError(cause: unknown): unknown {
  if (!hasCode(cause, Code.CLUSTER_AUTHORIZATION_FAILED)) return cause
  return new ClientError('no-producer-id', 'Kafka gives this account no producer id.', { cause })
}

/**
 * The result for records that are known not to be stored. Only its size is a record's own fault: INVALID_RECORD comes
 * from a topic's settings, such as compaction or a schema check.
 */
export function notStored(cause: unknown): ProduceResult {
  if (isTooLarge(cause)) return { status: 'invalid', cause }
  return { status: isRefusal(cause) ? 'refused' : 'unavailable', cause }
}

/**
 * The result for records that were sent and not confirmed. NOT_LEADER_OR_FOLLOWER leaves them `unknown`: a broker also
 * gives it when it has appended the records, and then loses the partition while it waits for the replicas.
 */
export function unconfirmed(cause: unknown): ProduceResult {
  const turnedAway = hasCode(cause, Code.UNKNOWN_TOPIC_OR_PARTITION, Code.NOT_ENOUGH_REPLICAS, Code.CORRUPT_MESSAGE)
  return turnedAway || isSequenceError(cause) || isRefusal(cause) ? notStored(cause) : { status: 'unknown', cause }
}

/** Kafka's own producer resends after none of these. */
const REFUSALS = [
  Code.INVALID_TOPIC_EXCEPTION,
  Code.INVALID_REQUIRED_ACKS,
  Code.TOPIC_AUTHORIZATION_FAILED,
  Code.CLUSTER_AUTHORIZATION_FAILED,
  Code.INVALID_TIMESTAMP,
  Code.UNSUPPORTED_FOR_MESSAGE_FORMAT,
  Code.POLICY_VIOLATION,
]

function isRefusal(error: unknown): boolean {
  const response = error instanceof ClientError ? error.cause : error
  return isBatchError(response) || hasCode(response, ...REFUSALS)
}
