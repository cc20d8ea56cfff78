import type { DeadLetter } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'
import type { Search } from '../../protocol.js'
import { redactedHeaders, type Redact } from '../redaction.js'
import type { BodyReader } from './body.js'
import { formatJson } from './format-json.js'

const EXACT = { id: 'id', key: 'key', correlation: 'correlationId', ref: 'ref' } as const

/** Whether a letter matches. An identifier must be equal, so that a purge of `acct-1` leaves `acct-10`. */
export function matcherOf(
  { field, text }: Search,
  bodies: BodyReader,
  redact: Redact,
): (letter: DeadLetter) => boolean | Promise<boolean> {
  if (text === '') return () => true
  if (field !== 'any' && field !== 'payload') return (letter) => letter[EXACT[field]] === text

  // A pasted text often brings white space along.
  const part = (text.trim() || text).toLowerCase()
  const spellings = [...new Set([part, JSON.stringify(part).slice(1, -1)])]
  const contains = (whole = ''): boolean => spellings.some((each) => whole.toLowerCase().includes(each))
  const dependsOnLayout = /[\s"{}[\],:]/.test(part)
  async function isInPayload(letter: DeadLetter): Promise<boolean> {
    const body = await bodies.read(letter)
    if (bodies.unavailable) throw new Error(`Cannot search the payloads: ${messageOf(bodies.unavailable)}`)
    if (body.form === 'hex') return contains(new TextDecoder().decode(letter.body))
    if (contains(body.text)) return true
    // The operator may have copied the text from either form that the page shows.
    const layouts = dependsOnLayout || body.text.includes('\\') ? (['compact', 'indented'] as const) : []
    return layouts.some((layout) => contains(formatJson(body.text, layout)))
  }
  if (field === 'payload') return isInPayload
  return (letter) => {
    const { id, key, correlationId, reason, error, headers } = letter
    const texts = [id, key, correlationId, reason, error, ...redactedHeaders(headers, redact).map(([, value]) => value)]
    return texts.some(contains) || isInPayload(letter)
  }
}
