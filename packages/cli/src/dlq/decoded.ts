import type { DeadLetter } from '@waybill/core'
import { contractOfMessage, messageOf } from '@waybill/core/internal'
import { toJson } from '../json-form.js'
import type { OpenDeadLetters } from './open.js'

/** A body that cannot be read as it is: its payload as JSON, or why there is none. */
export interface DecodedBody {
  readonly payload?: unknown
  readonly payloadError?: string
}

/** Empty for plain JSON. */
export async function decodedBodyOf(queue: OpenDeadLetters, letter: DeadLetter): Promise<DecodedBody> {
  const contract = contractOfMessage(queue.contract, letter)
  if (contract.codec === undefined && letter.contentEncoding === undefined) return {}
  try {
    return { payload: toJson(contract, await queue.letters.decode(letter)) }
  } catch (error) {
    return { payloadError: messageOf(error) }
  }
}
