import { SpanStatusCode, type Span } from '@opentelemetry/api'
import { MAX_ERROR_BYTES } from '../contracts/metadata.js'
import { hasCode, WaybillError, type ErrorCode } from '../support/errors.js'
import { redactError } from '../support/logger.js'
import { truncate } from '../support/text.js'

/** Their text repeats what a schema, a contract's function, a middleware or the database said of a message. */
const MAY_QUOTE_DATA: ErrorCode[] = [
  'INVALID_OPTIONS',
  'INVALID_PAYLOAD',
  'PAYLOAD_NOT_JSON',
  'INVALID_METADATA',
  'MIDDLEWARE_FAILED',
  'OUTBOX_WRITE_FAILED',
  'TRANSACTION_FAILED',
]

/** `error.type`. The name or code of a user's error could be anything, and each value is a series of its own. */
export function errorTypeOf(error: unknown): string {
  return error instanceof WaybillError ? error.code : '_OTHER'
}

/** Without `error`, or if its text may hold some of the message, the span gets only the type. */
export function markFailed(span: Span, type: string, error: unknown): void {
  span.setAttribute('error.type', type)
  span.setStatus({ code: SpanStatusCode.ERROR, message: type })
  if (error === undefined || hasCode(error, ...MAY_QUOTE_DATA) || !span.isRecording()) return
  const { message, stack } = redactError(error)
  span.recordException({
    name: error instanceof Error && !(error instanceof WaybillError) ? error.name : type,
    message: truncate(message, MAX_ERROR_BYTES),
    stack: error instanceof Error && stack !== undefined ? truncate(stack, 4 * MAX_ERROR_BYTES) : undefined,
  })
}
