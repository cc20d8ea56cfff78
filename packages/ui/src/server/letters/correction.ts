import { messageOf } from '@waybill/core/internal'
import { complaintOf, hasCode } from '@waybill/core/operating'
import { checkRepair, parsePayload, withoutSendPrefix } from '@waybill/operator'
import { HttpError } from '../http.js'
import type { Listing } from './listing.js'

const MAX_COMPLAINTS = 20

/** Why the letter cannot be redriven with this JSON text as its payload. Empty if it can. */
export async function complaintsAbout(listing: Listing, ref: string, text: string): Promise<string[]> {
  const letter = listing.letter(ref)
  if (letter === undefined) throw new HttpError(409, 'Open the letter before you correct it.')
  try {
    await checkRepair(listing.queue, letter, parsePayload(text))
    return []
  } catch (error) {
    const issues = hasCode(error, 'INVALID_PAYLOAD') && Array.isArray(error.cause) ? error.cause : undefined
    if (issues === undefined) return [withoutSendPrefix(messageOf(error))]
    const more = issues.length - MAX_COMPLAINTS
    return [...issues.slice(0, MAX_COMPLAINTS).map(complaintOf), ...(more > 0 ? [`and ${more} more`] : [])]
  }
}
