import { deferred } from 'waybill/transport'
import { textMessage, type Incoming, type NatsMessage } from '../client/message.js'
import { NANOS_PER_MS } from '../limits.js'
import type { PullOutcome, PullRequest } from './pull-size.js'

/** The server answers an idle pull after this long, which also shows that the durable is alive. */
export const PULL_EXPIRY_MS = 5000

/** An immediate pull waits this long if another worker has just taken the message that it came for. */
const IMMEDIATE_EXPIRY_MS = 50

/** The statuses of a pull that ran out of time or of messages. */
const RAN_OUT = /^40[48]/

/** One request for messages, and the count of what it has brought. */
export class Pull implements PullOutcome {
  readonly ended = deferred()
  largest = 0
  limit: PullOutcome['limit']
  /** The consumer's `max_batch`, if the pull was refused for asking more. */
  maxBatch: number | undefined
  private concluded = false
  private messagesLeft: number
  private bytesLeft: number

  constructor(
    readonly replySubject: string,
    private readonly request: PullRequest,
    /** On the monotonic clock. */
    readonly sentAt: number,
  ) {
    this.messagesLeft = request.batch
    this.bytesLeft = request.bytes
  }

  get message(): NatsMessage {
    const { batch, bytes, immediate } = this.request
    const expires = (immediate ? IMMEDIATE_EXPIRY_MS : PULL_EXPIRY_MS) * NANOS_PER_MS
    const limit = bytes === Infinity ? undefined : bytes
    return textMessage(JSON.stringify({ batch, max_bytes: limit, expires, no_wait: immediate || undefined }))
  }

  /** The server sends no status for a pull that has used up either limit exactly, so messages and bytes are counted. */
  count({ subject, reply, size }: Incoming): void {
    const bytes = Buffer.byteLength(subject) + Buffer.byteLength(reply) + size
    this.largest = Math.max(this.largest, bytes)
    this.bytesLeft -= bytes
    if (--this.messagesLeft > 0 && this.bytesLeft > 0) return
    if (!this.concluded) this.limit = 'batch'
    this.ended.resolve()
  }

  /**
   * Takes the status that ends the pull. Returns false if the status has overtaken messages, as it can in a cluster.
   */
  conclude({ status, headers }: Incoming, durable: string): boolean {
    const maxBatch = /Exceeded MaxRequestBatch of (\d+)/.exec(status)?.[1]
    this.concluded = true
    if (maxBatch !== undefined) this.maxBatch = Number(maxBatch)
    else if (status.includes('Exceeds MaxBytes')) this.limit = 'bytes'
    else if (status.includes('Batch Completed')) this.limit = 'batch'
    else if (!RAN_OUT.test(status)) this.ended.reject(new Error(`a pull from ${durable} was answered with "${status}"`))
    this.messagesLeft -= Number(headers['Nats-Pending-Messages'] ?? this.messagesLeft)
    if (this.messagesLeft > 0) return false
    this.ended.resolve()
    return true
  }
}
