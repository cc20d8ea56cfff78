import { isError, messageOf, WaybillError, type SendResult } from 'waybill/transport'
import type { Settings } from './options.js'

/**
 * - `missing`: the queue or topic does not exist.
 * - `busy`: the request had no effect, and may work later.
 * - `unauthenticated`: AWS does not accept the credentials.
 * - `denied`: IAM does not allow the action, or the resource's KMS key cannot be used.
 * - `invalid`: AWS finds fault with the request or entry, or with how the queue or topic is set up for it.
 * - `unknown`: the request may have had its effect.
 */
type Fault = 'missing' | 'busy' | 'unauthenticated' | 'denied' | 'invalid' | 'unknown'

/** Stands in for the SDK's error, which holds the whole request and so a session token. */
export class AwsError extends Error {
  override readonly name = 'AwsError'

  constructor(
    readonly fault: Fault,
    readonly code: string,
    detail: string,
  ) {
    super(code === 'Error' ? detail : `${code}: ${detail}`)
  }
}

/** The two services, their two protocols and the emulators spell one code in several ways. The first match counts. */
const FAULTS: readonly (readonly [RegExp, Fault])[] = [
  [/QueueDoesNotExist|NonExistentQueue|^NotFound/, 'missing'],
  [/KMS.*(AccessDenied|Disabled|NotFound|InvalidState|InvalidKeyUsage|OptInRequired)/i, 'denied'],
  [/Throttl|OverLimit|^KMS|\.KMS|RequestExpired|^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/i, 'busy'],
  [/ClientTokenId|UnrecognizedClient|AccessKeyId|Signature|ExpiredToken|InvalidSecurity/, 'unauthenticated'],
  [/MissingAuthenticationToken/, 'unauthenticated'],
  [/AccessDenied|AuthorizationError/, 'denied'],
  [/(Subscription|Topic)LimitExceeded/, 'invalid'],
  // These can come with status 400, though nothing is wrong with the request.
  [/RequestTimeout|RequestAborted/, 'unknown'],
]

/** AWS's codes for a request that is at fault. Status 400 with any other code, such as a proxy's, is no final answer. */
const REQUEST_FAULTS =
  /Invalid|Missing|Malformed|Unsupported|Validation|Batch|NotInflight|^Queue|\.Queue|InTheFuture|TooLarge/

/** The codes that a wrong clock can cause. */
const CLOCK_CODES = /Signature|RequestExpired|RequestTimeTooSkewed|RequestInTheFuture/

/** Stands for status 413, which comes with no code of AWS's. */
const TOO_LARGE = 'RequestEntityTooLarge'
/** Stands for status 429. */
const THROTTLED = 'Throttled'

interface SdkError extends NodeJS.ErrnoException {
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean }
}

/** Classifies the failure of a whole request. */
export function requestError(error: unknown): AwsError {
  if (error instanceof AwsError) return error
  if (!isError(error)) return new AwsError('unknown', 'Error', messageOf(error))
  const { name, code: given = name, $metadata } = error as SdkError
  const status = $metadata?.httpStatusCode
  const code = status === 413 ? TOO_LARGE : status === 429 ? THROTTLED : given
  const notServed = status === 400 || status === 413
  const fault = faultOf(code) ?? (!notServed ? 'unknown' : REQUEST_FAULTS.test(code) ? 'invalid' : 'busy')
  // AWS explains a bad signature by quoting the request that it expected, session token included.
  const quotesRequest = status !== undefined && fault === 'unauthenticated'
  const detail = quotesRequest ? 'AWS did not accept the credentials' : messageOf(error)
  // The SDK sets `clockSkewCorrected` on any error from a server with another time, so the code must fit too.
  const skewed = $metadata?.clockSkewCorrected === true && CLOCK_CODES.test(code)
  return new AwsError(skewed ? 'busy' : fault, code, detail)
}

const NO_CREDENTIALS = 'no credentials'

/**
 * A credential provider's error, such as an `AccessDenied` from STS, says nothing about the request. The request never
 * left, so it is safe to make again.
 */
export function credentialsError(error: unknown): AwsError {
  return new AwsError('busy', NO_CREDENTIALS, requestError(error).message)
}

/** One entry of a batch response's `Failed`. */
export interface FailedEntry {
  readonly Id: string | undefined
  readonly Code: string | undefined
  readonly Message?: string | undefined
  readonly SenderFault: boolean | undefined
}

/** Classifies the failure of one entry in a request that succeeded as a whole. */
export function entryError({ Code = 'Error', Message = 'the entry failed', SenderFault }: FailedEntry): AwsError {
  return new AwsError(faultOf(Code) ?? (SenderFault === true ? 'invalid' : 'unknown'), Code, Message)
}

function faultOf(code: string): Fault | undefined {
  return FAULTS.find(([pattern]) => pattern.test(code))?.[1]
}

export function isFault(error: unknown, ...faults: Fault[]): error is AwsError {
  return error instanceof AwsError && faults.includes(error.fault)
}

/** Whether the same request may work if it is simply made again. */
export function isTransient(error: unknown): boolean {
  return isFault(error, 'busy', 'unknown')
}

/** The request failed for a wrong clock. The SDK has corrected its offset, so the next signature will be accepted. */
export function isClockSkew(error: unknown): boolean {
  return isFault(error, 'busy') && CLOCK_CODES.test(error.code)
}

export function isThrottled(error: unknown): boolean {
  return isFault(error, 'busy') && /Throttl/i.test(error.code)
}

/** For `catch`: a `missing` error becomes `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (isFault(error, 'missing')) return undefined
  throw error
}

/** For `catch`: a `denied` error becomes `undefined`. */
export function unlessDenied(error: unknown): undefined {
  if (isFault(error, 'denied')) return undefined
  throw error
}

/** `InvalidParameter` can also mean a wrong setting of the queue or topic, so only its text shows that the message is at fault. */
function isAboutMessage({ code, message }: AwsError): boolean {
  if (code.includes('InvalidParameter')) return /Message (must be shorter than|too long)/i.test(message)
  return code === TOO_LARGE || /InvalidMessageContents|BatchRequestTooLong/.test(code)
}

/** Takes one entry's error. If AWS found the whole request invalid, that entry must have been sent alone. */
export function sendResultOf(error: AwsError | undefined): SendResult {
  if (error === undefined) return { status: 'stored' }
  if (error.fault === 'unknown') return { status: 'unknown', cause: error }
  if (isThrottled(error)) return { status: 'throttled', cause: error }
  if (error.fault === 'invalid' && isAboutMessage(error)) return { status: 'invalid', cause: error }
  return { status: error.fault === 'invalid' || error.fault === 'denied' ? 'refused' : 'unavailable', cause: error }
}

/** Explains the failure of a connection's first request. The core knows the handshake errors that have a code of their own. */
export function connectError(cause: unknown, { endpoint = '', tls }: Pick<Settings, 'endpoint' | 'tls'>): unknown {
  if (!(cause instanceof AwsError)) return cause
  if (cause.fault === 'unauthenticated' || cause.code === NO_CREDENTIALS) {
    const fix = 'Check the `credentials` option, the keys in the URL, or what the AWS SDK finds in its environment.'
    return new WaybillError('AUTHENTICATION_FAILED', `Could not sign in to SQS (${cause.message}). ${fix}`, { cause })
  }
  const tlsFailed = (problem: string): WaybillError =>
    new WaybillError('TLS_FAILED', `TLS with SQS failed: ${problem}`, { cause })
  // Node has only this code for a handshake that fails while a request waits to be written.
  if (cause.code === 'EPROTO') {
    const advice = cause.message.includes('alert')
      ? 'Give a client certificate that it trusts'
      : 'Check that this port speaks TLS'
    return tlsFailed(`the endpoint broke off the handshake (${cause.message.trim()}). ${advice}.`)
  }
  if (cause.code !== 'ECONNRESET') return cause
  if ((tls?.cert ?? tls?.certFile) !== undefined) {
    return tlsFailed('the endpoint hung up without an answer. Check that it trusts the client certificate.')
  }
  if (!endpoint.startsWith('http:')) return cause
  return new Error(`${cause.message}. If this port expects TLS, start the endpoint with https://`, { cause })
}
