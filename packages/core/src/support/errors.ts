import { types } from 'node:util'

/** The stable name of what went wrong. Later releases may add codes. */
export type ErrorCode =
  | 'INVALID_OPTIONS'
  | 'INVALID_URL'
  | 'MISSING_CLIENT'
  | 'WRONG_KIND'
  | 'DUPLICATE_SUBSCRIPTION'
  | 'UNSUPPORTED'
  | 'NOT_STARTED'
  | 'ALREADY_STARTED'
  | 'STOPPED'
  | 'BROKER_UNREACHABLE'
  | 'AUTHENTICATION_FAILED'
  | 'TLS_FAILED'
  | 'BROKER_ERROR'
  | 'TOPOLOGY_CONFLICT'
  | 'TOPOLOGY_MISSING'
  | 'UNKNOWN_GROUP'
  | 'GROUP_ACTIVE'
  | 'INVALID_PAYLOAD'
  | 'PAYLOAD_NOT_JSON'
  | 'PAYLOAD_NOT_ENCODED'
  | 'CODEC_UNAVAILABLE'
  | 'PAYLOAD_TOO_LARGE'
  | 'INVALID_METADATA'
  | 'SEND_BUFFER_FULL'
  | 'SEND_TIMEOUT'
  | 'SEND_REFUSED'
  | 'CHANNEL_FULL'
  | 'SEND_INTERRUPTED'
  | 'SEND_ABORTED'
  | 'PREDECESSOR_FAILED'
  | 'MIDDLEWARE_FAILED'
  | 'REQUEST_TIMEOUT'
  | 'REQUEST_ABORTED'
  | 'REQUEST_FAILED'
  | 'INVALID_REPLY'
  | 'BATCH_FAILED'
  | 'KEYS_PARKED'
  | 'HANDLER_TIMEOUT'
  | 'HANDLER_ENDED'
  | 'LEASE_LOST'
  | 'STORE_REQUIRED'
  | 'STORE_UNAVAILABLE'
  | 'STORE_NOT_MIGRATED'
  | 'OUTBOX_WRITE_FAILED'
  | 'TRANSACTION_FAILED'
  | 'PERMANENT'
  | 'RETRY_AFTER'
  | 'CONTAINER_FAILED'
  | 'TEST_STUCK'
  | 'TEST_RUNAWAY'

const BRAND = Symbol.for('waybill.error')

const sharedClasses = new Map<object, { readonly name: string; readonly brand: symbol }>()

/** Makes `instanceof` with this class hold for the errors of the same class in another copy of Waybill. */
export function shareAcrossCopies(errorClass: { readonly prototype: WaybillError }, name: string): void {
  const brand = Symbol.for(`waybill.error.${name}`)
  Object.defineProperty(errorClass.prototype, brand, { value: true })
  sharedClasses.set(errorClass, { name, brand })
}

/** The base of every error that Waybill raises. Branch on `code`; the message is for people. */
export class WaybillError extends Error {
  override readonly name: string = 'WaybillError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options)
    this.code = code
  }

  /** @internal A library, an adapter or the `waybill` command may bring its own copy of these classes. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    const error = Object(value) as Error
    if (this === WaybillError) return BRAND in error
    const shared = sharedClasses.get(this)
    if (shared === undefined) return Function.prototype[Symbol.hasInstance].call(this, value)
    // The errors of release 0.1.0 have no brand for their class, only its name.
    return shared.brand in error || (BRAND in error && error.name === shared.name)
  }

  /** @internal */
  get [BRAND](): true {
    return true
  }
}

/** `rejected`: the message was not stored and never will be. `unknown`: it may have been, or may still be. */
export type SendOutcome = 'rejected' | 'unknown'

/** Why a `send` or `publish` failed. */
export class SendError extends WaybillError {
  static {
    shareAcrossCopies(this, 'SendError')
  }

  override readonly name: string = 'SendError'
  readonly outcome: SendOutcome
  /** The id to send again with. Absent when the send failed before it had one. */
  readonly id: string | undefined

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown; outcome?: SendOutcome; id?: string }) {
    super(code, message, options?.cause === undefined ? undefined : { cause: options.cause })
    this.outcome = options?.outcome ?? 'rejected'
    this.id = options?.id
  }
}

/** A `SEND_REFUSED` whose cause is the message itself, so that the broker would take others on its channel. */
export class InvalidMessageError extends SendError {
  static {
    shareAcrossCopies(this, 'InvalidMessageError')
  }
}

/** Throw this from a handler when no retry can help. The message becomes a dead letter at once. */
export class PermanentError extends WaybillError {
  static {
    shareAcrossCopies(this, 'PermanentError')
  }

  override readonly name: string = 'PermanentError'

  constructor(message: string, options?: { cause?: unknown }) {
    super('PERMANENT', message, options)
  }
}

/** Throw this from a handler that knows when to try again, as after an HTTP 429. The failed run counts as an attempt. */
export class RetryAfterError extends WaybillError {
  static {
    shareAcrossCopies(this, 'RetryAfterError')
  }

  override readonly name: string = 'RetryAfterError'
  /** The wait before the next run, in place of the backoff. If it is not a number, the backoff applies after all. */
  readonly delayMs: number

  constructor(message: string, options: { delayMs: number; cause?: unknown }) {
    super('RETRY_AFTER', message, options)
    this.delayMs = options.delayMs
  }
}

/**
 * Throw this from a codec that cannot work for now, as when its schema registry is down. The message waits, and uses no
 * attempt.
 */
export class CodecUnavailableError extends WaybillError {
  static {
    shareAcrossCopies(this, 'CodecUnavailableError')
  }

  override readonly name: string = 'CodecUnavailableError'

  constructor(message: string, options?: { cause?: unknown }) {
    super('CODEC_UNAVAILABLE', message, options)
  }
}

/** Whether `error` is Waybill's, with one of these codes. */
export function hasCode(error: unknown, ...codes: ErrorCode[]): error is WaybillError {
  return error instanceof WaybillError && codes.includes(error.code)
}

/** As `instanceof Error`, which under Jest is false for the errors of Node's own modules: they are of another realm. */
export function isError(value: unknown): value is Error {
  return value instanceof Error || types.isNativeError(value)
}

/** Whether `import` or `require` has failed because a package is not installed. */
export function isModuleNotFound(error: unknown): boolean {
  const { code } = Object(error) as NodeJS.ErrnoException
  return code === 'ERR_MODULE_NOT_FOUND' || code === 'MODULE_NOT_FOUND'
}
