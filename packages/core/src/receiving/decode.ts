import type { Contract } from '../contracts/contract.js'
import { decodeJson } from '../contracts/json.js'
import { validate, type Validated } from '../contracts/validate.js'
import type { Awaitable } from '../support/in-order.js'
import { messageOf } from '../support/text.js'
import type { DeadLetterReason } from '../transport/message.js'

/** Why no handler can take a message. */
export interface Defect {
  readonly reason: DeadLetterReason
  readonly error: string
}

export type Decoded = { readonly payload: unknown } | Defect

/** Body to payload. Each run decodes anew, so that a handler that changes its payload does not change the retry's. */
export function decode(contract: Contract, body: Uint8Array): Awaitable<Decoded> {
  let json: unknown
  try {
    json = decodeJson(body)
  } catch (error) {
    return { reason: 'malformed-body', error: messageOf(error) }
  }
  const checked = validate(contract, json)
  return checked instanceof Promise ? checked.then(interpret) : interpret(checked)
}

function interpret(checked: Validated): Decoded {
  return checked.valid ? { payload: checked.value } : { reason: 'invalid-payload', error: checked.problem }
}
