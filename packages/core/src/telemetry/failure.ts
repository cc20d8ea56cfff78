import { SpanStatusCode, type Span } from '@opentelemetry/api'
import { MAX_ERROR_BYTES } from '../contracts/metadata.js'
import { hasCode, isError, WaybillError, type ErrorCode } from '../support/errors.js'
import { redactError } from '../support/logger.js'
import { truncate } from '../support/text.js'

/**
 * The text of these errors can quote a message's data, through a schema, a contract's function, a middleware or the
 * database.
 */
const MAY_QUOTE_DATA: ErrorCode[] = [
  'INVALID_OPTIONS',
  'INVALID_PAYLOAD',
  'PAYLOAD_NOT_JSON',
  'PAYLOAD_NOT_ENCODED',
  'INVALID_METADATA',
  'MIDDLEWARE_FAILED',
  'REQUEST_FAILED',
  'INVALID_REPLY',
  'OUTBOX_WRITE_FAILED',
  'TRANSACTION_FAILED',
]

/**
 * The `error.type` attribute. A user's error is `_OTHER`, since each distinct value would be a time series of its own.
 */
export function errorTypeOf(error: unknown): string {
  return error instanceof WaybillError ? error.code : '_OTHER'
}

/** Without `error`, or if its text may hold some of the message, the span gets only the type. */
export function markFailed(span: Span, type: string, error: unknown): void {
  span.setAttribute('error.type', type)
  span.setStatus({ code: SpanStatusCode.ERROR, message: type })
  // An invalid reply is a permanent error with the text of its cause.
  const origin = hasCode(error, 'PERMANENT') ? error.cause : error
  if (error === undefined || hasCode(origin, ...MAY_QUOTE_DATA) || !span.isRecording()) return
  const { message, stack } = redactError(error)
  span.recordException({
    name: isError(error) && !(error instanceof WaybillError) ? error.name : type,
    message: truncate(message, MAX_ERROR_BYTES),
    stack: isError(error) && stack !== undefined ? truncate(stack, 4 * MAX_ERROR_BYTES) : undefined,
  })
}
