import type { QueryContract } from '../contracts/query.js'
import { remoteError, REPLY_TYPES } from '../contracts/replies.js'
import { decode, type Decoded, type DecodeLimits } from '../receiving/execution/decode.js'
import type { Question } from '../sending/types.js'
import { deferred } from '../support/async.js'
import { SendError } from '../support/errors.js'
import type { ReceivedMessage } from '../transport/spi/message.js'
import { RequestError } from './request-error.js'

/** A reply is plain JSON, and the call has a time limit of its own. */
const NO_LIMITS: DecodeLimits = { maxBytes: Infinity, bound: (work) => work }

/** One call of `request`, until it has its reply or is given up. Whichever comes first counts. */
export class PendingCall implements Question {
  id: string | undefined
  givenUp = false
  private isSent = false
  private readonly result = deferred<unknown>()

  constructor(
    private readonly query: QueryContract,
    readonly replyTo: string,
    readonly expiresAt: number,
  ) {}

  /** As the query's schema gives it. */
  get reply(): Promise<unknown> {
    return this.result.promise
  }

  /** A send that may have been stored may still be answered, so only a certain failure ends the call. */
  sending(sent: Promise<unknown>): void {
    this.isSent = true
    sent.catch((error: unknown) => {
      if (!(error instanceof SendError) || error.outcome === 'rejected') this.result.reject(error)
    })
  }

  answer({ type, body }: ReceivedMessage): void {
    const isError = type === REPLY_TYPES.error
    const reply = { name: this.query.name, schema: isError ? remoteError : this.query.reply }
    const decoded = decode(reply, { body, headers: {} }, NO_LIMITS)
    if (decoded instanceof Promise) void decoded.then((late) => this.settle(late, isError))
    else this.settle(decoded, isError)
  }

  /** A send that is under way goes on, since to abort it would fail other callers' requests of its key. */
  giveUp(code: 'REQUEST_TIMEOUT' | 'REQUEST_ABORTED' | 'STOPPED', why: string, cause?: unknown): void {
    this.givenUp = true
    const text = `"${this.query.name}" had no reply when ${why}. ${this.isSent ? 'It may have run.' : 'It was not sent.'}`
    this.result.reject(new RequestError(code, text, { cause, id: this.id }))
  }

  private settle(decoded: Decoded, isError: boolean): void {
    const { query, id, result } = this
    if ('unavailable' in decoded) result.reject(decoded.unavailable)
    else if ('reason' in decoded) {
      result.reject(
        new RequestError('INVALID_REPLY', `The reply to "${query.name}" is invalid: ${decoded.error}`, { id }),
      )
    } else if (isError) {
      const remote = remoteError.parse(decoded.payload)
      const text = `The responder of "${query.name}" failed: ${remote.message}`
      result.reject(new RequestError('REQUEST_FAILED', text, { id, remote }))
    } else result.resolve(decoded.payload)
  }
}
