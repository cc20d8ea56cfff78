import kafkajsErrors from 'kafkajs/src/protocol/error.js'
import { formatAddress, type Address } from './config.js'
import { describeCode } from './protocol/error-codes.js'

/** Kafka's error codes, under the names in its protocol guide. */
export const Code = {
  UNKNOWN_SERVER_ERROR: -1,
  OFFSET_OUT_OF_RANGE: 1,
  CORRUPT_MESSAGE: 2,
  UNKNOWN_TOPIC_OR_PARTITION: 3,
  LEADER_NOT_AVAILABLE: 5,
  NOT_LEADER_OR_FOLLOWER: 6,
  REQUEST_TIMED_OUT: 7,
  BROKER_NOT_AVAILABLE: 8,
  MESSAGE_TOO_LARGE: 10,
  OFFSET_METADATA_TOO_LARGE: 12,
  COORDINATOR_LOAD_IN_PROGRESS: 14,
  NOT_COORDINATOR: 16,
  INVALID_TOPIC_EXCEPTION: 17,
  RECORD_LIST_TOO_LARGE: 18,
  NOT_ENOUGH_REPLICAS: 19,
  INVALID_REQUIRED_ACKS: 21,
  ILLEGAL_GENERATION: 22,
  INCONSISTENT_GROUP_PROTOCOL: 23,
  UNKNOWN_MEMBER_ID: 25,
  INVALID_SESSION_TIMEOUT: 26,
  REBALANCE_IN_PROGRESS: 27,
  TOPIC_AUTHORIZATION_FAILED: 29,
  GROUP_AUTHORIZATION_FAILED: 30,
  CLUSTER_AUTHORIZATION_FAILED: 31,
  INVALID_TIMESTAMP: 32,
  UNSUPPORTED_SASL_MECHANISM: 33,
  ILLEGAL_SASL_STATE: 34,
  TOPIC_ALREADY_EXISTS: 36,
  INVALID_PARTITIONS: 37,
  INVALID_REPLICATION_FACTOR: 38,
  INVALID_CONFIG: 40,
  UNSUPPORTED_FOR_MESSAGE_FORMAT: 43,
  POLICY_VIOLATION: 44,
  OUT_OF_ORDER_SEQUENCE_NUMBER: 45,
  DUPLICATE_SEQUENCE_NUMBER: 46,
  INVALID_PRODUCER_EPOCH: 47,
  INVALID_PRODUCER_ID_MAPPING: 49,
  SASL_AUTHENTICATION_FAILED: 58,
  UNKNOWN_PRODUCER_ID: 59,
  NON_EMPTY_GROUP: 68,
  GROUP_ID_NOT_FOUND: 69,
  MEMBER_ID_REQUIRED: 79,
  INVALID_RECORD: 87,
  PRODUCER_FENCED: 90,
} as const

/** An error code in a broker's response, as kafkajs throws it. */
type BrokerError = Error & { readonly code: number; readonly retriable: boolean }

type ClientErrorKind =
  | 'credentials-refused'
  | 'no-producer-id'
  | 'other-group-protocol'
  | 'socket-without-tls'
  | 'tls-options'
  | 'unreadable-batch'
  | 'version-dropped'
  | 'version-missing'

/** A failure that the client has diagnosed itself, and that no retry can cure. */
export class ClientError extends Error {
  constructor(
    readonly kind: ClientErrorKind,
    message: string,
    options?: { cause: unknown },
  ) {
    super(message, options)
  }
}

/** A socket has failed. Without a `cause`, the broker has closed it. */
export class SocketError extends Error {
  declare readonly cause: NodeJS.ErrnoException | undefined

  constructor(
    address: Address,
    readonly receivedData: boolean,
    cause?: NodeJS.ErrnoException,
  ) {
    const reason = cause === undefined ? 'the broker closed the connection' : cause.message || String(cause.code)
    super(`${formatAddress(address)}: ${reason}`, cause && { cause })
  }
}

/** The error for a code in a response. `about` names the topic, partition or group. */
export function errorFor(code: number, about: string): Error {
  const error = withKnownCode(kafkajsErrors.createErrorFromCode(code))
  error.message += ` (${about})`
  return error
}

export function noLeaderError(topic: string, partition: number): Error {
  return errorFor(Code.LEADER_NOT_AVAILABLE, `partition ${partition} of ${topic}`)
}

/** Restores the code and name of an error that is newer than kafkajs, which keeps such a code only in the message. */
export function withKnownCode<T>(error: T): T {
  const code = isFromBroker(error) ? /^Unknown error code (-?\d+)$/.exec(error.message)?.[1] : undefined
  return code === undefined ? error : Object.assign(error as T & Error, describeCode(Number(code)))
}

export function throwOnError(code: number, about: string): void {
  if (code !== 0) throw errorFor(code, about)
}

function isFromBroker(error: unknown): error is BrokerError {
  return error instanceof Error && error.name === 'KafkaJSProtocolError'
}

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return isFromBroker(error) && codes.includes(error.code)
}

/** A handler for `catch` that turns these codes into `undefined`, and rethrows any other error. */
export function ignoreCodes(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error
  }
}

/** Whether the group has moved on to another generation, or is about to. */
export function isRebalance(error: unknown): boolean {
  return hasCode(error, Code.REBALANCE_IN_PROGRESS, Code.ILLEGAL_GENERATION)
}

/** Whether the same request may succeed later, as after a network failure or while a leader or coordinator moves. */
export function isRetriable(error: unknown): boolean {
  if (!isFromBroker(error)) return !(error instanceof ClientError)
  // The first two codes blame the broker, not the request. The third refuses the renewal of a SASL session, and the
  // next socket logs in from the start.
  return (
    error.retriable ||
    hasCode(error, Code.UNKNOWN_SERVER_ERROR, Code.BROKER_NOT_AVAILABLE, Code.SASL_AUTHENTICATION_FAILED)
  )
}

/** Whether a broker has answered a login with a refusal. */
export function isRefusedLogin(error: unknown): error is Error {
  // A SASL mechanism of the user's own may pass the broker's error on as it is.
  if (hasCode(error, Code.SASL_AUTHENTICATION_FAILED)) return true
  if (!(error instanceof Error) || error.name !== 'KafkaJSSASLAuthenticationError') return false
  // kafkajs gives that name to any error that interrupts a login, and keeps only the message of the original.
  return !/Connection error|Closed connection|Not connected/.test(error.message)
}
