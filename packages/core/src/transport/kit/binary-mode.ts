/** Brings each way in which a producer may write a CloudEvent into the one form that `fromHeaders` reads. */
import { isContentEncoding } from '../../contracts/metadata.js'
import { UNKNOWN_SOURCE } from '../identity.js'
import { decodeAttribute, percentDecode } from './header-values.js'
import { isEnvelopeType, readEnvelope } from './structured-mode.js'

/** How one broker spells CloudEvents attributes as headers. */
export interface HeaderDialect {
  readonly prefix: 'ce_' | 'ce-'
  /** Percent-encode values, for a broker whose headers hold only printable ASCII. */
  readonly percentEncoded: boolean
  /** Whether an event in structured mode may come without a content type, as on NATS. Default: false. */
  readonly bareEnvelopes?: boolean
}

/** A message's headers and body. */
export interface WireMessage {
  readonly headers: Readonly<Record<string, string>>
  readonly body: Uint8Array
}

export const CONTENT_TYPE = 'content-type'

const NO_DATA = new Uint8Array(0)

/** The same message in binary mode, with the dialect's names in lower case and with decoded values. */
export function inBinaryMode({ headers: given, body }: WireMessage, dialect: HeaderDialect): WireMessage {
  const { prefix } = dialect
  const headers = withPlainNames(given, prefix)
  const isEvent = headers[`${prefix}specversion`] !== undefined
  if (isEvent && dialect.percentEncoded) decodeValues(headers, prefix)
  const dataType = headers[`${prefix}datacontenttype`]
  const contentType = isEnvelopeType(headers[CONTENT_TYPE])
    ? headers[CONTENT_TYPE]
    : (dataType ?? headers[CONTENT_TYPE])
  if (isEvent && contentType === undefined && body.length === 0) headers[`${prefix}waybilltombstone`] = 'true'

  // An event's data may be another envelope. Waybill's copy of an envelope that it has not opened has no real source.
  const isData = isEvent && isEnvelopeType(dataType) && headers[`${prefix}source`] !== UNKNOWN_SOURCE
  const isDeadLetter = headers[`${prefix}waybillref`] !== undefined
  const mayBeEnvelope = contentType === undefined ? dialect.bareEnvelopes === true && !isEvent : !isData
  if (!mayBeEnvelope || isDeadLetter) return { headers, body }
  const encoding = Object.entries(headers).find(([name]) => isContentEncoding(name))?.[1]
  const event = readEnvelope(body, contentType, encoding)
  if (event === undefined) return { headers, body }

  const { datacontenttype = 'application/json', id, source } = event.attributes
  // Waybill never writes an envelope, so this is another producer's event, whatever its type and source look like.
  if (id && source) headers[`${prefix}waybillidscope`] = 'source'
  for (const [name, value] of Object.entries(event.attributes)) headers[prefix + name] = value
  headers[CONTENT_TYPE] = headers[`${prefix}datacontenttype`] = datacontenttype
  if (event.data === null) headers[`${prefix}waybilltombstone`] = 'true'
  return { headers, body: event.data ?? NO_DATA }
}

/** Bridges from HTTP and Kafka keep their own prefix. It counts only if the event's version has it too. */
function withPlainNames(given: WireMessage['headers'], prefix: string): Record<string, string> {
  const names = Object.keys(given)
  const versions = names.filter((name) => /^ce[-_]specversion$/i.test(name)).map((name) => name.toLowerCase())
  const used = versions.includes(`${prefix}specversion`) ? prefix : (versions[0]?.slice(0, prefix.length) ?? prefix)
  const headers: Record<string, string> = {}
  for (const name of names) {
    const lower = name.toLowerCase()
    const plain = lower.startsWith(used) ? prefix + lower.slice(used.length) : lower === CONTENT_TYPE ? lower : name
    if (plain === name || !Object.hasOwn(given, plain)) headers[plain] = given[name] ?? ''
  }
  return headers
}

function decodeValues(headers: Record<string, string>, prefix: string): void {
  for (const [name, value] of Object.entries(headers)) {
    if (name !== CONTENT_TYPE) headers[name] = name.startsWith(prefix) ? decodeAttribute(value) : percentDecode(value)
  }
}
