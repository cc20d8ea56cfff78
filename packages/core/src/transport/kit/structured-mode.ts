/** Reads the structured mode of CloudEvents, in which the body is a JSON envelope around the payload. */
import { isUtf8 } from 'node:buffer'
import { gzipSync } from 'node:zlib'
import { decompress } from '../../contracts/compression.js'
import { contentTypeOf, type Message } from '../spi/message.js'
import { asText } from './header-values.js'

const ANY_FORMAT = /^application\/cloudevents/i
const JSON_FORMAT = /^application\/cloudevents(\+json)?\s*(;|$)/i
const BATCH_FORMAT = /^application\/cloudevents-batch/i
const JSON_TYPE = /^[^/]+\/([^;]+\+)?json\s*(;|$)/i
const ATTRIBUTE = /^(?!data$|datacontentencoding$)[a-z0-9]+$/i
const BASE64 = /^[\w+/\s-]*(=\s*){0,2}$/
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]/g

/** An adapter needs the attributes at once, and does not know the size limit that the core later applies to the data. */
const MAX_GUNZIPPED_BYTES = 4 * 1024 * 1024

/** An event that was taken out of its envelope. */
export interface StructuredEvent {
  /** By their names in lower case. */
  readonly attributes: Readonly<Record<string, string>>
  /** `null` if it has none. Those of a gzipped envelope are gzipped, so that a copy fits where the message did. */
  readonly data: Uint8Array | null
}

/** Whether a content type names an envelope of CloudEvents, in any format. */
export function isEnvelopeType(contentType: string | undefined): boolean {
  return contentType !== undefined && contentType !== 'application/json' && ANY_FORMAT.test(contentType)
}

/**
 * `undefined` if the body is no envelope, or one that `checkEnvelope` refuses. Without a content type, only a body with
 * all required attributes is one.
 */
export function readEnvelope(
  body: Uint8Array,
  contentType: string | undefined,
  contentEncoding: string | undefined,
): StructuredEvent | undefined {
  if (contentType !== undefined && !JSON_FORMAT.test(contentType)) return undefined
  try {
    const bytes = Buffer.from(body.buffer, body.byteOffset, body.length)
    const isGzipped = /\bgzip\b/i.test(contentEncoding ?? '') && bytes[0] === 0x1f
    const event = parse(isGzipped ? decompress('gzip', bytes, MAX_GUNZIPPED_BYTES) : bytes)
    if (event === undefined || (contentType === undefined && !hasRequiredAttributes(event))) return undefined
    return isGzipped && event.data !== null ? { ...event, data: gzipSync(event.data) } : event
  } catch {
    return undefined
  }
}

/** Throws if a message is still in an envelope that Waybill cannot open, so that no schema takes that for a payload. */
export function checkEnvelope(
  message: Pick<Message, 'contentType' | 'body'>,
  decompressed: Uint8Array,
  hasCodec: boolean,
): void {
  if (!isEnvelopeType(message.contentType)) return
  const contentType = contentTypeOf(message)
  // A codec may be written for the formats that Waybill does not open.
  if (hasCodec && !JSON_FORMAT.test(contentType)) return
  if (BATCH_FORMAT.test(contentType)) {
    throw new Error('the body is a batch of CloudEvents, which must each come as a message of its own')
  }
  if (!JSON_FORMAT.test(contentType)) {
    throw new Error('the body is a CloudEvent in another format than JSON, and the contract has no codec')
  }
  if (parse(Buffer.from(decompressed)) !== undefined && decompressed !== message.body) {
    throw new Error(`the body is a compressed CloudEvent, which must be gzip of at most ${MAX_GUNZIPPED_BYTES} bytes`)
  }
}

function hasRequiredAttributes({ attributes: { specversion, id, source, type } }: StructuredEvent): boolean {
  return (specversion === '1.0' || specversion === '0.3') && Boolean(id && source && type)
}

/** Throws if the body is an envelope whose data are unreadable. */
function parse(bytes: Buffer): StructuredEvent | undefined {
  if (!bytes.includes('"specversion"') || !isUtf8(bytes)) return undefined
  const members = membersOf(new TextDecoder().decode(bytes))
  if (!members.get('specversion')?.startsWith('"')) return undefined
  const attributes: Record<string, string> = {}
  for (const [name, json] of members) {
    if (ATTRIBUTE.test(name) && json !== 'null') attributes[name.toLowerCase()] = asText(stringIn(json) ?? json)
  }
  return { attributes, data: dataOf(members, attributes.datacontenttype) }
}

function dataOf(members: ReadonlyMap<string, string>, contentType = 'application/json'): Buffer | null {
  const data = members.get('data')
  // CloudEvents 0.3 has base64 in `data`, and says so in an attribute.
  const isEncoded = members.get('datacontentencoding')?.toLowerCase() === '"base64"'
  const encoded = isEncoded ? data : members.get('data_base64')
  if (encoded !== undefined && encoded !== 'null') {
    const base64 = stringIn(encoded)
    if (base64 === undefined || !BASE64.test(base64)) throw new Error("the CloudEvent's data are not base64")
    return Buffer.from(base64, 'base64')
  }
  if (data === undefined) return null
  return Buffer.from(JSON_TYPE.test(contentType) ? data : (stringIn(data) ?? data))
}

function stringIn(json: string): string | undefined {
  return json.startsWith('"') ? (JSON.parse(json) as string) : undefined
}

/** The source text of each member of a JSON object. Parsing one and writing it again would round a large number. */
function membersOf(json: string): Map<string, string> {
  const members = new Map<string, string>()
  try {
    JSON.parse(json)
  } catch {
    return members
  }
  let depth = 0
  let previous = ''
  let member: { readonly name: string; readonly start: number } | undefined
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1 && token === ':') member = { name: JSON.parse(previous) as string, start: index + 1 }
    if (depth === 1 && (token === ',' || token === '}') && member !== undefined) {
      members.set(member.name, json.slice(member.start, index).trim())
    }
    if (token === '{' || token === '[') depth++
    if (token === '}' || token === ']') depth--
    previous = token
  }
  return members
}
