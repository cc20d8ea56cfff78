import { CONTENT_ENCODING, isContentEncoding, isReservedHeader } from '../../contracts/metadata.js'
import { rememberingLast } from '../../support/remembering-last.js'
import { asUriReference } from '../identity.js'
import {
  parseContentEncoding,
  parseContentType,
  type DeadLetterReason,
  type Failure,
  type IdScope,
  type Message,
  type ReceivedMessage,
} from '../spi/message.js'
import { CONTENT_TYPE, inBinaryMode, type HeaderDialect } from './binary-mode.js'
import { asText, decodeAttribute, escapeBytes, percentDecode, percentEncode } from './header-values.js'
import { messageWith } from './instances.js'
import { isEnvelopeType } from './structured-mode.js'

export type { HeaderDialect }

type Wire = Readonly<Record<string, string>>

/** Each field's attribute. Any other attribute stays among the headers, and so survives a retry or a dead letter. */
const ATTRIBUTES = {
  version: 'specversion',
  contentType: 'datacontenttype',
  tombstone: 'waybilltombstone',
  id: 'id',
  type: 'type',
  source: 'source',
  service: 'waybillservice',
  idScope: 'waybillidscope',
  sentAt: 'time',
  key: 'partitionkey',
  correlationId: 'correlationid',
  causationId: 'causationid',
  expiresAt: 'expirytime',
  replyTo: 'waybillreplyto',
  failedRuns: 'waybillfailedruns',
  redrives: 'waybillredrives',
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

type Names = typeof ATTRIBUTES & { readonly prefix: string; readonly all: ReadonlySet<string> }

/** NATS takes no other name, and the metadata on SQS no other either. */
const PRINTABLE_NAME = /^[!-9;-~]+$/

/** Built once, since a property lookup by a freshly joined string would cost more than all the rest of the parsing. */
const NAMES = { ce_: prefixed('ce_'), 'ce-': prefixed('ce-') }

function prefixed(prefix: string): Names {
  const entries = Object.entries(ATTRIBUTES).map(([field, attribute]) => [field, prefix + attribute] as const)
  return {
    ...(Object.fromEntries(entries) as typeof ATTRIBUTES),
    prefix,
    all: new Set(entries.map(([, name]) => name)),
  }
}

/**
 * A message's metadata and its own headers, as one flat record. The default content type is left out, and an
 * adapter must add it beside an empty body, which would otherwise read as an event without data.
 */
export function toHeaders(message: Message, dialect: HeaderDialect): Record<string, string> {
  const { prefix, percentEncoded } = dialect
  const { key, correlationId, causationId, expiresAt, failedRuns, dueAt, onlyGroup, failure } = message
  const names = NAMES[prefix]
  const encode = percentEncoded ? percentEncode : verbatim
  const wire: Record<string, string> = {}
  for (const name of Object.keys(message.headers)) wire[wireName(name, dialect)] = encode(message.headers[name] ?? '')
  wire[names.version] = '1.0'
  wire[names.id] = encode(message.id)
  wire[names.type] = encode(message.type)
  // A source that is part of the message's identity must stay as its producer wrote it.
  const source = message.idScope === 'contract' ? asUriReference(message.source) : message.source
  wire[names.source] = encode(source)
  if (source !== message.source) wire[names.service] = encode(message.source)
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
  if (message.redrives !== undefined) wire[names.redrives] = String(message.redrives)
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

/** A name in the form that the dialect's broker reads back, for a header that came from another broker. */
function wireName(name: string, { prefix, percentEncoded }: HeaderDialect): string {
  const renamed = name.startsWith(prefix === 'ce_' ? 'ce-' : 'ce_') ? prefix + name.slice(prefix.length) : name
  if (!percentEncoded || PRINTABLE_NAME.test(renamed)) return renamed
  return renamed.replace(/[^!-9;-~]+/g, escapeBytes) || '%'
}

/**
 * The reverse of `toHeaders`, for any producer's headers and for CloudEvents in either mode. It never throws: what cannot
 * be read counts as absent.
 */
export function fromHeaders(wire: Wire, body: Uint8Array, dialect: HeaderDialect): ReceivedMessage {
  const names = NAMES[dialect.prefix]
  const { percentEncoded, bareEnvelopes } = dialect
  // Most messages are as Waybill writes them, and `inBinaryMode` would only copy their headers.
  const isBinary =
    body.length > 0 &&
    (wire[names.version] !== undefined || !(percentEncoded || bareEnvelopes)) &&
    !isEnvelopeType(wire[names.contentType]) &&
    !isEnvelopeType(wire[CONTENT_TYPE])
  const own = isBinary ? ownHeaders(wire, names, percentEncoded ? percentDecode : verbatim) : undefined
  if (own !== undefined) return read(wire, own, body, names, percentEncoded ? decodeAttribute : verbatim)
  const binary = inBinaryMode({ headers: wire, body }, dialect)
  const kept = Object.entries(binary.headers).filter(([name]) => isKept(name, names))
  return read(binary.headers, Object.fromEntries(kept), binary.body, names, verbatim)
}

/** `undefined` if there may be another attribute or content type, which takes `inBinaryMode`. */
function ownHeaders(wire: Wire, names: Names, decode: (value: string) => string): Wire | undefined {
  const headers: Record<string, string> = {}
  for (const name of Object.keys(wire)) {
    if (names.all.has(name) || name === CONTENT_TYPE) continue
    if (!isReservedHeader(name)) headers[name] = decode(wire[name] ?? '')
    else if (name[0] === 'c' || name[0] === 'C') return undefined
  }
  return headers
}

function isKept(name: string, { prefix, all }: Names): boolean {
  if (!name.startsWith(prefix)) return !isReservedHeader(name) && name !== '__proto__'
  return !all.has(name) && !name.startsWith('waybill', prefix.length)
}

function read(
  wire: Wire,
  headers: Wire,
  body: Uint8Array,
  names: Names,
  decode: (value: string) => string,
): ReceivedMessage {
  const text = (value: string | undefined): string | undefined => (value ? asText(decode(value)) : undefined)
  // The header stays among the others, since a sender may use its name for something of its own.
  let contentEncoding: string | undefined
  for (const name in headers) if (isContentEncoding(name)) contentEncoding = parseContentEncoding(headers[name])
  return messageWith({
    id: text(wire[names.id]),
    type: text(wire[names.type]),
    source: text(wire[names.service] ?? wire[names.source]),
    idScope: parseIdScope(wire[names.idScope]),
    sentAt: parseSentAt(text(wire[names.sentAt])),
    key: text(wire[names.key]),
    correlationId: text(wire[names.correlationId]),
    causationId: text(wire[names.causationId]),
    expiresAt: parseTime(text(wire[names.expiresAt])),
    replyTo: text(wire[names.replyTo]),
    failedRuns: parseCount(wire[names.failedRuns]),
    redrives: parseCount(wire[names.redrives]),
    dueAt: parseTime(text(wire[names.dueAt])),
    onlyGroup: text(wire[names.onlyGroup]),
    cutAt: parseCutAt(text(wire[names.cutAt])),
    copiedAt: parseTime(text(wire[names.copiedAt])),
    failure: wire[names.ref] === undefined ? undefined : readFailure((field) => text(wire[names[field]])),
    headers,
    contentType: parseContentType(text(wire[names.contentType]) ?? wire[CONTENT_TYPE]),
    contentEncoding,
    tombstone: wire[names.tombstone] === 'true' && body.length === 0 ? true : undefined,
    body,
  })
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
