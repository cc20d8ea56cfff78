import type { DeadLetter } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'
import type { Search } from '../../protocol.js'
import type { BodyReader } from './body.js'
import { formatJson } from './format-json.js'

const EXACT = { id: 'id', key: 'key', correlation: 'correlationId', ref: 'ref' } as const

/** Whether a letter matches. An identifier must be equal, so that a purge of `acct-1` leaves `acct-10`. */
export function matcherOf(
  { field, text }: Search,
  bodies: BodyReader,
): (letter: DeadLetter) => boolean | Promise<boolean> {
  // A pasted value often brings white space along.
  const wanted = text.trim()
  if (text === '') return () => true
  if (field !== 'any' && field !== 'payload')
    return (letter) => [text, wanted].some((each) => each === letter[EXACT[field]])

  const part = (wanted || text).toLowerCase()
  const contains = (whole = ''): boolean => whole.toLowerCase().includes(part)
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
  return (letter) => [letter.id, letter.key, letter.correlationId, letter.error].some(contains) || isInPayload(letter)
}
