/** Maps the client's errors to Waybill's. Every error that leaves the adapter passes through `toWaybillError`. */
import { tlsFailure, WaybillError } from 'waybill/transport'
import { ClientError, Code, hasCode, SocketError } from './client/index.js'
import type { Settings } from './options.js'

type Explanation = readonly [code: WaybillError['code'], advice: string]

const CLIENT_ERRORS: Record<Exclude<ClientError['kind'], 'tls-options'>, Explanation> = {
  'credentials-refused': ['AUTHENTICATION_FAILED', ''],
  'no-producer-id': [
    'BROKER_ERROR',
    'Allow it Write on the topic. Before Kafka 2.8 it needs IdempotentWrite on the cluster too, and with IAM on MSK ' +
      'kafka-cluster:WriteDataIdempotently.',
  ],
  'other-group-protocol': [
    'GROUP_ACTIVE',
    'Stop them all, and Waybill goes on at their offsets. One that was killed counts until its session ends.',
  ],
  'socket-without-tls': [
    'TLS_FAILED',
    'clientOptions.socketFactory must pass the `ssl` that it is given to tls.connect.',
  ],
  'unreadable-batch': ['BROKER_ERROR', ''],
  'version-dropped': ['UNSUPPORTED', 'The broker has dropped that version, so it needs a newer Waybill.'],
  'version-missing': [
    'UNSUPPORTED',
    'Apache Kafka has it from 2.3 on. A service that implements only part of the protocol, such as Azure Event Hubs, ' +
      'may lack it, and Waybill cannot run there.',
  ],
}

/** The broker's error codes whose cause is a setting that the user can change. */
const SETTING_ERRORS: readonly (readonly [brokerCodes: number[], ...Explanation])[] = [
  [
    [Code.INVALID_SESSION_TIMEOUT],
    'UNSUPPORTED',
    "Kafka refuses this leaseMs. Set it between the broker's group.min.session.timeout.ms (6,000 by default) and " +
      'group.max.session.timeout.ms.',
  ],
  [
    [Code.OFFSET_METADATA_TOO_LARGE],
    'UNSUPPORTED',
    "Kafka refuses the metadata of a commit. Raise the broker's offset.metadata.max.bytes to 4096, its default.",
  ],
  [
    [Code.INVALID_RECORD],
    'BROKER_ERROR',
    "Kafka's topic refuses the record (INVALID_RECORD). A compacted topic needs a key, which the contract's orderBy " +
      'gives. A broker that checks schemas needs their codec.',
  ],
  [
    [Code.UNSUPPORTED_SASL_MECHANISM, Code.ILLEGAL_SASL_STATE],
    'AUTHENTICATION_FAILED',
    'Kafka does not offer this SASL mechanism. Check saslMechanism, and that this listener uses SASL at all.',
  ],
]

/** Gives an error a code and a fix, if Waybill knows one. Any other error stays as it is, and the core wraps it. */
export function toWaybillError(error: unknown): unknown {
  if (error instanceof ClientError) {
    const { kind, message, cause } = error
    // The cause is the TLS_FAILED that `loadTls` threw.
    if (kind === 'tls-options') return cause
    const [code, advice] = CLIENT_ERRORS[kind]
    return new WaybillError(code, `${message} ${advice}`.trim(), cause === undefined ? undefined : { cause })
  }
  for (const [brokerCodes, code, message] of SETTING_ERRORS) {
    if (hasCode(error, ...brokerCodes)) return new WaybillError(code, message, { cause: error })
  }
  return error
}

/** A handler for `catch`. */
export function rethrow(error: unknown): never {
  throw toWaybillError(error)
}

/**
 * Explains a socket that the broker closed at a connection's first request. A listener that wants TLS or SASL does that
 * without giving a reason. Later in a connection's life, a closed socket means only that a broker restarts.
 */
export function explainDisconnect(error: unknown, { tls, username, clientOptions }: Settings): unknown {
  if (!(error instanceof SocketError)) return error
  const { cause, receivedData, message } = error
  if (cause !== undefined && cause.code !== 'ECONNRESET' && cause.code !== 'EPIPE') return error
  // A reset can overtake the TLS alert that gives the reason. After a good handshake, every listener answers the first
  // request, so a silent socket means that the handshake failed.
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

/** Whether this failure to open a socket would make `start()` fail with `TLS_FAILED`. */
export function isTlsRefusal(error: unknown, settings: Settings): boolean {
  return (tlsFailure(error, 'Kafka') ?? explainDisconnect(error, settings)) instanceof WaybillError
}
