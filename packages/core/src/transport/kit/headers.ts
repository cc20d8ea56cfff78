import { unescape } from 'node:querystring'
import { CONTENT_ENCODING, isContentEncoding, isReservedHeader } from '../../contracts/metadata.js'
import {
  parseContentEncoding,
  parseContentType,
  type DeadLetterReason,
  type Failure,
  type IdScope,
  type Message,
  type ReceivedMessage,
} from '../spi/message.js'

/** How one broker spells CloudEvents attributes as headers. */
export interface HeaderDialect {
  readonly prefix: 'ce_' | 'ce-'
  /** Percent-encode values, for a broker whose headers hold only printable ASCII. */
  readonly percentEncoded: boolean
}

type Wire = Readonly<Record<string, string>>

/** Each field's attribute. Any other attribute stays among the headers, and so survives a retry or a dead letter. */
const ATTRIBUTES = {
  version: 'specversion',
  contentType: 'datacontenttype',
  tombstone: 'waybilltombstone',
  id: 'id',
  type: 'type',
  source: 'source',
  idScope: 'waybillidscope',
  sentAt: 'time',
  key: 'partitionkey',
  correlationId: 'correlationid',
  causationId: 'causationid',
  expiresAt: 'expirytime',
  replyTo: 'waybillreplyto',
  failedRuns: 'waybillfailedruns',
  dueAt: 'waybilldueat',
  onlyGroup: 'waybillonlygroup',
  cutAt: 'waybillcutat',
  copiedAt: 'waybillcopiedat',
  ref: 'waybillref',
  reason: 'waybillreason',
  error: 'waybillerror',
  attempts: 'waybillattempts',
  failedAt: 'waybillfailedat',
}

type Names = typeof ATTRIBUTES

/** Built once, since a property lookup by a freshly joined string would cost more than all the rest of the parsing. */
const NAMES = { ce_: prefixed('ce_'), 'ce-': prefixed('ce-') }

function prefixed(prefix: string): Names & { readonly all: ReadonlySet<string> } {
  const entries = Object.entries(ATTRIBUTES).map(([field, attribute]) => [field, prefix + attribute] as const)
  return { ...(Object.fromEntries(entries) as Names), all: new Set(entries.map(([, name]) => name)) }
}

/** A message's metadata and its own headers, as one flat record. The default content type is left out. */
export function toHeaders(message: Message, { prefix, percentEncoded }: HeaderDialect): Record<string, string> {
  const { key, correlationId, causationId, expiresAt, failedRuns, dueAt, onlyGroup, failure } = message
  const names = NAMES[prefix]
  const encode = percentEncoded ? percentEncode : verbatim
  const wire: Record<string, string> = {}
  for (const [name, value] of Object.entries(message.headers)) wire[name] = encode(value)
  wire[names.version] = '1.0'
  wire[names.id] = encode(message.id)
  wire[names.type] = encode(message.type)
  wire[names.source] = encode(message.source)
  wire[names.sentAt] = formatSentAt(message.sentAt)
  if (message.idScope !== undefined) wire[names.idScope] = message.idScope
  if (message.contentType !== undefined) wire[names.contentType] = encode(message.contentType)
  if (message.contentEncoding !== undefined && !Object.keys(wire).some(isContentEncoding)) {
    wire[CONTENT_ENCODING] = encode(message.contentEncoding)
  }
  if (message.tombstone === true) wire[names.tombstone] = 'true'
  if (key !== undefined) wire[names.key] = encode(key)
  if (correlationId !== undefined) wire[names.correlationId] = encode(correlationId)
  if (causationId !== undefined) wire[names.causationId] = encode(causationId)
  if (expiresAt !== undefined) wire[names.expiresAt] = formatTime(expiresAt)
  if (message.replyTo !== undefined) wire[names.replyTo] = encode(message.replyTo)
  if (failedRuns !== undefined) wire[names.failedRuns] = String(failedRuns)
  if (dueAt !== undefined) wire[names.dueAt] = formatTime(dueAt)
  if (onlyGroup !== undefined) wire[names.onlyGroup] = encode(onlyGroup)
  if (message.cutAt !== undefined) wire[names.cutAt] = formatCutAt(message.cutAt)
  if (message.copiedAt !== undefined) wire[names.copiedAt] = formatTime(message.copiedAt)
  if (failure === undefined) return wire
  wire[names.ref] = encode(failure.ref)
  wire[names.reason] = encode(failure.reason)
  wire[names.error] = encode(failure.error)
  wire[names.attempts] = String(failure.attempts)
  wire[names.failedAt] = formatTime(failure.failedAt)
  return wire
}

/** The reverse of `toHeaders`, for any producer's headers. It never throws: what cannot be read counts as absent. */
export function fromHeaders(wire: Wire, body: Uint8Array, { prefix, percentEncoded }: HeaderDialect): ReceivedMessage {
  const names = NAMES[prefix]
  // A producer that knows nothing of CloudEvents means its `%` literally.
  const decode = percentEncoded && wire[names.version] !== undefined ? percentDecode : verbatim
  const text = (value: string | undefined): string | undefined => (value ? decode(value) : undefined)
  const headers: Record<string, string> = {}
  let contentEncoding: string | undefined
  for (const name of Object.keys(wire)) {
    if (names.all.has(name)) continue
    const reserved = name.startsWith(prefix) ? name.startsWith('waybill', prefix.length) : isReservedHeader(name)
    if (!reserved) headers[name] = decode(wire[name] ?? '')
    // It stays among the headers too, since a sender may use the name for something of its own.
    if (isContentEncoding(name)) contentEncoding = parseContentEncoding(headers[name])
  }
  return {
    id: text(wire[names.id]),
    type: text(wire[names.type]),
    source: text(wire[names.source]),
    idScope: parseIdScope(wire[names.idScope]),
    sentAt: parseSentAt(text(wire[names.sentAt])),
    key: text(wire[names.key]),
    correlationId: text(wire[names.correlationId]),
    causationId: text(wire[names.causationId]),
    expiresAt: parseTime(text(wire[names.expiresAt])),
    replyTo: text(wire[names.replyTo]),
    failedRuns: parseCount(wire[names.failedRuns]),
    dueAt: parseTime(text(wire[names.dueAt])),
    onlyGroup: text(wire[names.onlyGroup]),
    cutAt: parseCutAt(text(wire[names.cutAt])),
    copiedAt: parseTime(text(wire[names.copiedAt])),
    failure: wire[names.ref] === undefined ? undefined : readFailure((field) => text(wire[names[field]])),
    headers,
    contentType: parseContentType(text(wire[names.contentType]) ?? wire['content-type']),
    contentEncoding,
    tombstone: wire[names.tombstone] === 'true' && body.length === 0 ? true : undefined,
    body,
  }
}

function readFailure(get: (field: keyof Failure) => string | undefined): Failure | undefined {
  const ref = get('ref')
  const reason = get('reason') as DeadLetterReason | undefined
  if (ref === undefined || reason === undefined) return undefined
  return {
    ref,
    reason,
    error: get('error') ?? '',
    attempts: parseCount(get('attempts')) ?? 0,
    failedAt: parseTime(get('failedAt')) ?? 0,
  }
}

/** What the CloudEvents NATS binding escapes: space, `"`, `%` and all that is not printable ASCII. */
const UNPRINTABLE = /[^!#$&-~]+/g

function percentEncode(value: string): string {
  return value.search(UNPRINTABLE) < 0 ? value : value.toWellFormed().replace(UNPRINTABLE, encodeURIComponent)
}

function percentDecode(value: string): string {
  return value.includes('%') ? unescape(value) : value
}

function verbatim(value: string): string {
  return value
}

const END_OF_YEAR_9999 = Date.UTC(10_000, 0)

/** Another producer's timestamp in milliseconds. `undefined` if it is 0 or less, or too large for an RFC 3339 header. */
export function knownTime(time: number): number | undefined {
  return time > 0 && time < END_OF_YEAR_9999 ? time : undefined
}

function formatTime(time: number): string {
  return new Date(time).toISOString()
}

/** `Date.parse` alone would read `60` as 1960. */
const RFC_3339 = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i

function parseTime(text: string | undefined): number | undefined {
  const time = text !== undefined && RFC_3339.test(text) ? Date.parse(text) : NaN
  return Number.isNaN(time) ? undefined : time
}

function parseIdScope(text: string | undefined): IdScope | undefined {
  return text === 'contract' || text === 'source' ? text : undefined
}

function parseCount(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,9}$/.test(text) ? Number(text) : undefined
}

// Under load, consecutive messages were sent in the same millisecond.
const formatSentAt = rememberingLast(formatTime)
const parseSentAt = rememberingLast(parseTime)
const formatCutAt = rememberingLast(formatTime)
const parseCutAt = rememberingLast(parseTime)

function rememberingLast<In, Out>(convert: (input: In) => Out): (input: In) => Out {
  let last: { readonly input: In; readonly output: Out } | undefined
  return (input) => {
    if (last === undefined || last.input !== input) last = { input, output: convert(input) }
    return last.output
  }
}
