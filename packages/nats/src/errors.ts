import { WaybillError, type SendResult } from 'waybill/transport'

/** The `err_code` values of JetStream's API that the adapter acts on. */
export const Code = {
  accountLimitReached: 10002,
  consumerNotFound: 10014,
  insufficientResources: 10023,
  tooManyConsumers: 10026,
  tooManyStreams: 10027,
  messageNotFound: 10037,
  notEnabledForAccount: 10039,
  sequenceNotFound: 10043,
  storageExhausted: 10047,
  messageTooLarge: 10054,
  streamNameInUse: 10058,
  streamNotFound: 10059,
  notClustered: 10074,
  notEnabled: 10076,
  storeFailed: 10077,
  headersTooLarge: 10097,
  maxBytesRequired: 10113,
  noTier: 10120,
  streamTooLarge: 10122,
  tooManyRequests: 10167,
  workQueueHasConsumer: 10099,
  workQueueSubjectHasConsumer: 10100,
} as const

/** An error that JetStream answered with. */
export class JetStreamError extends Error {
  override readonly name = 'JetStreamError'

  /** As in HTTP. */
  readonly status: number
  readonly code: number

  constructor({
    code: status,
    err_code: code = 0,
    description,
  }: {
    code: number
    err_code?: number
    description: string
  }) {
    super(`${description} (JetStream error ${code})`)
    this.status = status
    this.code = code
  }
}

/** The request reached no stream or consumer: it never left, or nothing listens on its subject. */
export class NotDelivered extends Error {
  override readonly name = 'NotDelivered'
}

/** The user's permissions do not cover the subject. */
export class Denied extends Error {
  override readonly name = 'Denied'
}

/** For a denial that makes the whole connection useless. */
export function missingPermission(cause: Denied): WaybillError {
  return new WaybillError('BROKER_ERROR', `Cannot use JetStream: ${cause.message}. Allow that in its permissions.`, {
    cause,
  })
}

/** The message cannot be made to fit the server's limits. */
export class TooLarge extends Error {
  override readonly name = 'TooLarge'
}

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof JetStreamError && codes.includes(error.code)
}

/** Resolves with `undefined` where JetStream answers with one of these codes. */
export async function tolerating<T>(request: Promise<T>, ...codes: number[]): Promise<T | undefined> {
  try {
    return await request
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined
    throw error
  }
}

/** What a failed publish means for its message. Unless the error proves that nothing was stored, that is `unknown`. */
export function sendFailure(cause: unknown): SendResult {
  if (isAtCap(cause)) return { status: 'full', cause }
  if (cause instanceof NotDelivered || isExhausted(cause)) return { status: 'unavailable', cause }
  if (isTooLarge(cause)) return { status: 'invalid', cause }
  const refused = cause instanceof Denied || (cause instanceof JetStreamError && cause.status === 400)
  return { status: refused ? 'refused' : 'unknown', cause }
}

/** Names the full stream in `health()`, because a retry or a dead letter has no sender to tell. */
export async function explainFullStream<T>(stream: string, storing: Promise<T>, remedy: string): Promise<T> {
  try {
    return await storing
  } catch (cause) {
    if (!isAtCap(cause)) throw cause
    const problem = `the stream ${stream} is full, so the message stays where it is. ${remedy}`
    throw new WaybillError('CHANNEL_FULL', problem, { cause })
  }
}

/** The file store has a size limit of its own, which it reports as a failed write. */
function isTooLarge(error: unknown): boolean {
  if (hasCode(error, Code.storeFailed)) return /message too? large/.test(String(error))
  return error instanceof TooLarge || hasCode(error, Code.messageTooLarge, Code.headersTooLarge)
}

/** One code stands both for a stream at its limit and for a write that failed half way. */
function isAtCap(error: unknown): boolean {
  return hasCode(error, Code.storeFailed) && /maximum (messages|bytes)/.test(String(error))
}

function isExhausted(error: unknown): boolean {
  const { accountLimitReached, insufficientResources, storageExhausted, tooManyRequests } = Code
  return hasCode(error, accountLimitReached, insufficientResources, storageExhausted, tooManyRequests)
}
