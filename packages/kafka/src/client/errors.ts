import { tlsFailure, WaybillError } from '@waybill/core/transport'
import client from 'kafkajs/src/protocol/error.js'
import { describeCode } from './protocol/error-codes.js'
import type { Address, Settings } from '../options.js'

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
  COORDINATOR_NOT_AVAILABLE: 15,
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

type BrokerError = Error & { readonly code: number; readonly retriable: boolean }

/** A socket has failed, or without a `cause`, the broker has closed it. */
export class SocketError extends Error {
  declare readonly cause: NodeJS.ErrnoException | undefined

  /** `heard`: whether the broker had said anything on it. */
  constructor(
    { host, port }: Address,
    readonly receivedData: boolean,
    cause?: NodeJS.ErrnoException,
  ) {
    const reason = cause === undefined ? 'the broker closed the connection' : cause.message || String(cause.code)
    super(`${host}:${port}: ${reason}`, cause && { cause })
  }
}

/** The error for a code in a response. `about` says what it concerns. */
export function errorFor(code: number, about: string): Error {
  const error = withKnownCode(client.createErrorFromCode(code))
  error.message += ` (${about})`
  return error
}

/** Gives an error its code and name back. For a code that kafkajs does not know, it keeps the number only in its text. */
export function withKnownCode<T>(error: T): T {
  const code = isFromBroker(error) ? /^Unknown error code (-?\d+)$/.exec(error.message)?.[1] : undefined
  return code === undefined ? error : Object.assign(error as T & Error, describeCode(Number(code)))
}

/** Throws unless the code means success. */
export function throwOnError(code: number, about: string): void {
  if (code !== 0) throw errorFor(code, about)
}

function isFromBroker(error: unknown): error is BrokerError {
  return error instanceof Error && error.name === 'KafkaJSProtocolError'
}

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return isFromBroker(error) && codes.includes(error.code)
}

/** For `catch`: lets these codes pass as success. */
export function ignoreCodes(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error
  }
}

/** The group has moved on to another generation, or is about to. */
export function isRebalance(error: unknown): boolean {
  return hasCode(error, Code.REBALANCE_IN_PROGRESS, Code.ILLEGAL_GENERATION)
}

/** Whether the same request may succeed later: trouble with the network, or a partition or coordinator on the move. */
export function isRetriable(error: unknown): boolean {
  if (!isFromBroker(error)) return !(error instanceof WaybillError)
  // The first two say nothing against the request. The third refuses a session's renewal, and a new socket logs in afresh.
  return (
    error.retriable ||
    hasCode(error, Code.UNKNOWN_SERVER_ERROR, Code.BROKER_NOT_AVAILABLE, Code.SASL_AUTHENTICATION_FAILED)
  )
}

/** For a consumer group in which other clients are still members. */
export function otherProtocolError(groupId: string): WaybillError {
  const fix = 'Stop them all, and Waybill goes on at their offsets. One that was killed counts until its session ends.'
  return new WaybillError(
    'GROUP_ACTIVE',
    `Kafka's consumer group ${groupId} has members that are not Waybill's. ${fix}`,
  )
}

/** Adds the fix to the errors whose cause is a setting. */
export function explain(cause: unknown): unknown {
  if (hasCode(cause, Code.INVALID_SESSION_TIMEOUT)) {
    const fix =
      "Set it between the broker's group.min.session.timeout.ms (6,000 by default) and group.max.session.timeout.ms."
    return new WaybillError('UNSUPPORTED', `Kafka refuses this leaseMs. ${fix}`, { cause })
  }
  if (hasCode(cause, Code.OFFSET_METADATA_TOO_LARGE)) {
    const fix = "Raise the broker's offset.metadata.max.bytes to 4096, its default."
    return new WaybillError('UNSUPPORTED', `Kafka refuses the metadata of a commit. ${fix}`, { cause })
  }
  if (hasCode(cause, Code.UNSUPPORTED_SASL_MECHANISM, Code.ILLEGAL_SASL_STATE)) {
    const fix = 'Check saslMechanism, and that this listener uses SASL at all.'
    return new WaybillError('AUTHENTICATION_FAILED', `Kafka does not offer this SASL mechanism. ${fix}`, { cause })
  }
  if (isRefusedLogin(cause)) {
    return new WaybillError('AUTHENTICATION_FAILED', `Kafka refused the credentials. ${cause.message}`, { cause })
  }
  return cause
}

/**
 * For the first request of a connection. A listener that wants another protocol gives no reason, and just hangs up.
 * Later on, that is no more than a broker that restarts.
 */
export function explainHangUp(error: unknown, { tls, username, clientOptions }: Settings): unknown {
  if (!(error instanceof SocketError)) return error
  const { cause, receivedData, message } = error
  if (cause !== undefined && cause.code !== 'ECONNRESET' && cause.code !== 'EPIPE') return error
  // A reset can overtake the alert that says why. Once TLS stands, every listener answers the first request.
  if (tls && !receivedData) {
    const fix = 'Check that this port speaks TLS, and whether it needs a client certificate that it trusts.'
    return new WaybillError('TLS_FAILED', `TLS with Kafka failed: ${message}. ${fix}`, { cause: error })
  }
  const lacking = [
    ...(tls ? [] : ['TLS (kafkas://)']),
    ...((username ?? clientOptions?.sasl) ? [] : ['SASL credentials']),
  ]
  if (lacking.length === 0) return error
  return new Error(`${message}. Check whether this listener needs ${lacking.join(' or ')}`, { cause: error })
}

/** Whether this failure to open a socket would be `TLS_FAILED` at the start. */
export function isTlsRefusal(error: unknown, settings: Settings): boolean {
  return (tlsFailure(error, 'Kafka') ?? explainHangUp(error, settings)) instanceof WaybillError
}

/** Whether a broker has answered a login with a refusal. */
export function isRefusedLogin(error: unknown): error is Error {
  // A mechanism of the user's own may pass the broker's error on as it is.
  if (hasCode(error, Code.SASL_AUTHENTICATION_FAILED)) return true
  if (!(error instanceof Error) || error.name !== 'KafkaJSSASLAuthenticationError') return false
  // kafkajs gives that name to whatever interrupts the exchange, and keeps only the message of the original.
  return !/Connection error|Closed connection|Not connected/.test(error.message)
}
