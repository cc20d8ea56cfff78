import type { RemoteError } from '../contracts/replies.js'
import { shareAcrossCopies, WaybillError, type ErrorCode } from '../support/errors.js'

/**
 * Why a `request` got no reply. With `REQUEST_FAILED` the responder has failed, and with `INVALID_REPLY` it has succeeded.
 * With any other code the request may have run, or may still be running.
 */
export class RequestError extends WaybillError {
  static {
    shareAcrossCopies(this, 'RequestError')
  }

  override readonly name: string = 'RequestError'
  /** The id to ask again with. Absent if the request was never on its way. */
  readonly id: string | undefined
  /** With `REQUEST_FAILED`: what the responder threw. */
  readonly remote: RemoteError | undefined

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown; id?: string; remote?: RemoteError }) {
    super(code, message, options?.cause === undefined ? undefined : { cause: options.cause })
    this.id = options?.id
    this.remote = options?.remote
  }
}
