/** Why a message became a dead letter. Later releases may add reasons. */
export type DeadLetterReason =
  /** The handler failed as often as `retry.attempts` allows. */
  | 'attempts-exhausted'
  /** The handler threw a `PermanentError`. */
  | 'permanent-error'
  /** The body is missing, is not UTF-8 JSON or what its codec reads, expands past the size limit, or nests too deep. */
  | 'malformed-body'
  /** The payload failed the contract's schema, or gave no usable id or key. */
  | 'invalid-payload'
  /** The channel has no type of the name that the message gives. */
  | 'unknown-type'
  /** A foreign message has no id by which an inbox or dedupe could recognise it. */
  | 'missing-id'
  /** Its worker died twice while it was the only message being handled. */
  | 'worker-crashed'
  /** The event loop was blocked until the lease was lost, twice while it was the only message being handled. */
  | 'worker-blocked'
  /** Its `expiresInMs` passed before a handler could start. */
  | 'expired'
  /** The broker moved the message there itself, as after its own limit on deliveries. */
  | 'moved-by-broker'

export const DEAD_LETTER_REASONS = Object.keys({
  'attempts-exhausted': true,
  'permanent-error': true,
  'malformed-body': true,
  'invalid-payload': true,
  'unknown-type': true,
  'missing-id': true,
  'worker-crashed': true,
  'worker-blocked': true,
  expired: true,
  'moved-by-broker': true,
} satisfies Record<DeadLetterReason, true>)

/** What a dead letter records beside its message. */
export interface Failure {
  /** Names this dead letter, where `id` names the message: one id can fail many times. */
  readonly ref: string
  readonly reason: DeadLetterReason
  readonly error: string
  /** How many times the handler ran. */
  readonly attempts: number
  readonly failedAt: number
}

/**
 * Where a message's id is unique.
 * - `contract`: among all messages of its contract, whichever service sent them. So it is for Waybill's own.
 * - `source`: only among those of its source. So it is for another producer's CloudEvent.
 */
export type IdScope = 'contract' | 'source'

/** A message as the core hands it to an adapter. Times are milliseconds since the epoch. */
export interface Message {
  readonly id: string
  /** The contract's name, or which of a channel's types it is. */
  readonly type: string
  /** The sending service. */
  readonly source: string
  /** Absent where the type, the source and the channel tell it. */
  readonly idScope?: IdScope | undefined
  readonly sentAt: number
  /** On an ordered channel, absent only from a foreign message whose key could not be worked out. */
  readonly key?: string | undefined
  /** Absent when the message starts its own chain. */
  readonly correlationId?: string | undefined
  readonly causationId?: string | undefined
  /** On a request: who waits for the reply. It differs between two requests with one id. */
  readonly replyTo?: string | undefined
  /** How many runs of the handler have failed so far. */
  readonly failedRuns?: number | undefined
  /** How many times it has been redriven from the dead letters. Absent if never. */
  readonly redrives?: number | undefined
  /** The handler does not run before this time. */
  readonly dueAt?: number | undefined
  /** The handler does not start after this time. The core sees to it: a broker's own expiry would be silent. */
  readonly expiresAt?: number | undefined
  /** Marks a copy on a shared log as meant for one group, or a reply as meant for one process. The core acknowledges it unseen in all others. */
  readonly onlyGroup?: string | undefined
  /** On an ordered message that a migration sent to its new broker, and on a copy: the cut that its sender had passed. */
  readonly cutAt?: number | undefined
  /** On a migration's copy of an event, for groups that are only on the old broker: when the new broker got the event. */
  readonly copiedAt?: number | undefined
  /** Present on a dead letter. */
  readonly failure?: Failure | undefined
  readonly headers: Readonly<Record<string, string>>
  /** The media type of `body`, as its producer named it. Absent for `application/json`: read it with `contentTypeOf`. */
  readonly contentType?: string | undefined
  /** How another producer compressed `body`, in its own words, such as `gzip`. The core decompresses it for each run. */
  readonly contentEncoding?: string | undefined
  /** The message has no body at all, as a Kafka record with no value. That differs from the empty bytes in `body`. */
  readonly tombstone?: boolean | undefined
  readonly body: Uint8Array
}

/** The expiry of a redrive with `ignoreExpiry`. Without any date, the contract's `expiresInMs` would apply again. */
export const NEVER = Date.UTC(9999, 0)

const JSON_CONTENT_TYPE = 'application/json'

/** The value for the broker's own content type property. */
export function contentTypeOf({ contentType }: Pick<Message, 'contentType'>): string {
  return contentType ?? JSON_CONTENT_TYPE
}

/** Whether bodies of this content type are text. Those of another type are bytes, even where one happens to be valid text. */
export function isTextType(contentType: string | undefined): boolean {
  return contentType === undefined || /^text\/|[/+](json|xml|yaml)\s*(;|$)/i.test(contentType)
}

/** Whether a broker with the `bodyCharset` `bmp` takes this as text. It refuses most control characters, and all above U+FFFD. */
export function isBmpText(text: string): boolean {
  return !/[^\t\n\r -\ud7ff\ue000-\ufffd]/.test(text)
}

/** Every broker can carry printable ASCII of this length, and AMQP no more. */
const PORTABLE = /^[!-~][ -~]{0,254}$/

/** Any producer's content type as `Message.contentType`. One that some broker could not carry on counts as absent. */
export function parseContentType(text: string | undefined): string | undefined {
  return text !== undefined && text !== JSON_CONTENT_TYPE && PORTABLE.test(text) ? text : undefined
}

/** Any producer's content encoding as `Message.contentEncoding`, by the same rule. */
export function parseContentEncoding(text: string | undefined): string | undefined {
  return text !== undefined && PORTABLE.test(text) ? text : undefined
}

/** A message as an adapter read it. A foreign producer's may have nothing but a body. */
export interface ReceivedMessage extends Omit<Partial<Message>, 'headers' | 'body'>, Pick<Message, 'headers' | 'body'> {
  /**
   * On a message without an `id`: the one by which its producer had the broker drop repeats, and the subject that it was
   * sent to. The broker forgets such an id after a while, so the producer may use it again for another message.
   */
  readonly deduplication?: { readonly id: string; readonly subject: string } | undefined
}

/** No less than the bytes that a message takes in a request, on any broker. */
export function wireSize(message: Message): number {
  const { id, type, source, key, correlationId, causationId, onlyGroup, failure, headers, body } = message
  let units = id.length + type.length + source.length
  units += 2 * (key?.length ?? 0) + (correlationId?.length ?? 0) + (causationId?.length ?? 0)
  units += (onlyGroup?.length ?? 0) + (failure === undefined ? 0 : failure.ref.length + failure.error.length + 24)
  if (message.idScope !== undefined) units += 12 + 2 * source.length
  if (message.replyTo !== undefined) units += message.replyTo.length + 3
  if (message.cutAt !== undefined || message.copiedAt !== undefined) units += 16
  if (message.contentType !== undefined) units += 2 * message.contentType.length + 3
  if (message.contentEncoding !== undefined) units += message.contentEncoding.length + 3
  if (message.tombstone === true) units += 4
  if (message.redrives !== undefined) units += 5
  for (const name in headers) units += name.length + (headers[name]?.length ?? 0) + 1
  // One UTF-16 unit is at most three bytes, and each of those is three when percent-encoded.
  return body.length + 9 * units + 448
}
