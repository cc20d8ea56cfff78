import type { Contract } from '../contracts/contract.js'
import { decodeJson, type Parsed } from '../contracts/json.js'
import { roundedIn } from '../contracts/numbers.js'
import { validate, type Validated } from '../contracts/validate.js'
import type { Awaitable } from '../support/in-order.js'
import { messageOf, truncate } from '../support/text.js'
import type { DeadLetterReason } from '../transport/message.js'

/** Why no handler can take a message. */
export interface Defect {
  readonly reason: DeadLetterReason
  readonly error: string
}

export type Decoded = { readonly payload: unknown } | Defect

const MAX_NUMBER_SHOWN = 64

/** Body to payload. Each run decodes anew, so that a handler that changes its payload does not change the retry's. */
export function decode(contract: Contract, body: Uint8Array): Awaitable<Decoded> {
  let parsed: Parsed
  try {
    parsed = decodeJson(body)
  } catch (error) {
    return { reason: 'malformed-body', error: messageOf(error) }
  }
  const checked = validate(contract, parsed.json)
  return checked instanceof Promise ? checked.then((result) => interpret(result, parsed)) : interpret(checked, parsed)
}

function interpret(checked: Validated, { json, quoted }: Parsed): Decoded {
  if (!checked.valid) return { reason: 'invalid-payload', error: checked.problem + adviceOn(quoted[0]) }
  const rounded = quoted.length === 0 ? undefined : roundedIn(checked.value, quoted, json)
  if (rounded === undefined) return { payload: checked.value }
  return { reason: 'invalid-payload', error: `the schema rounds a number${adviceOn(rounded)}` }
}

function adviceOn(number: string | undefined): string {
  if (number === undefined) return ''
  const shown = truncate(number, MAX_NUMBER_SHOWN)
  return `. A JavaScript number cannot hold ${shown}, so the schema gets it as a string. Take it with z.coerce.string() or z.coerce.bigint()`
}
