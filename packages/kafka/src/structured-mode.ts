/** Reads the structured mode of CloudEvents, in which the value is a JSON envelope around the payload. */
import { isUtf8 } from 'node:buffer'
import type { LogRecord } from './client/index.js'

const STRUCTURED = /^application\/cloudevents\+json\s*(;|$)/i
const JSON_TYPE = /^[^/]+\/([^;]+\+)?json\s*(;|$)/i
const ATTRIBUTE = /^(?!data$)[a-z0-9]+$/
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]/g

type Content = Pick<LogRecord, 'headers' | 'value'>

/** The same event in binary mode. Any other record stays as it is, and so does one whose envelope is unreadable. */
export function inBinaryMode(record: Content): Content {
  const { headers, value } = record
  if ('ce_specversion' in headers || !STRUCTURED.test(headers['content-type'] ?? '')) return record
  const text = value !== null && isUtf8(value) ? value.toString() : ''
  const envelope = parseEnvelope(text)
  if (envelope === undefined) return record
  const attributes = Object.entries(envelope)
    .filter(([name, attribute]) => ATTRIBUTE.test(name) && typeof attribute !== 'object')
    .map(
      ([name, attribute]) =>
        [`ce_${name}`, typeof attribute === 'string' ? attribute : memberText(text, name)] as const,
    )
  // Replace the envelope's content type, or a retry copy of the data would look like another envelope.
  const contentType = typeof envelope.datacontenttype === 'string' ? envelope.datacontenttype : 'application/json'
  return {
    headers: { ...headers, ...Object.fromEntries(attributes), 'content-type': contentType },
    value: dataOf(envelope, text),
  }
}

function parseEnvelope(text: string): Record<string, unknown> | undefined {
  try {
    const envelope = JSON.parse(text) as Record<string, unknown> | null
    return typeof envelope?.specversion === 'string' ? envelope : undefined
  } catch {
    return undefined
  }
}

function dataOf(
  { data, data_base64: base64, datacontenttype: type }: Record<string, unknown>,
  text: string,
): Buffer | null {
  if (typeof base64 === 'string') return Buffer.from(base64, 'base64')
  if (data === undefined) return null
  const isText = typeof data === 'string' && typeof type === 'string' && !JSON_TYPE.test(type)
  return Buffer.from(isText ? data : memberText(text, 'data'))
}

/** The source text of one member of a valid JSON object. Parsing it and writing it again would round a large number. */
function memberText(json: string, wanted: string): string {
  let text = ''
  let depth = 0
  let previous = ''
  let start: number | undefined
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1 && token === ':' && JSON.parse(previous) === wanted) start = index + 1
    if (depth === 1 && (token === ',' || token === '}') && start !== undefined) {
      text = json.slice(start, index).trim()
      start = undefined
    }
    if (token === '{' || token === '[') depth++
    if (token === '}' || token === ']') depth--
    previous = token
  }
  return text
}
