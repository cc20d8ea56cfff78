import type { Contract } from '../../contracts/contract.js'
import { decodeJson, type Parsed } from '../../contracts/json.js'
import { misconvertedIn, roundedIn } from '../../contracts/numbers.js'
import { validate, type Validated } from '../../contracts/validate.js'
import type { Awaitable } from '../../support/sequencer.js'
import { messageOf, truncate } from '../../support/text.js'
import type { DeadLetterReason } from '../../transport/spi/message.js'

/** Why no handler can take a message. */
export interface Defect {
  readonly reason: DeadLetterReason
  readonly error: string
}

export type Decoded = { readonly payload: unknown } | Defect

const MAX_NUMBER_SHOWN = 64

/**
 * Turns a body into a payload. Each run decodes anew, so that a handler that changes its payload does not affect a
 * retry.
 */
export function decode(
  contract: Pick<Contract, 'schema'>,
  body: Uint8Array,
  quoting?: ReadonlySet<string>,
): Awaitable<Decoded> {
  let parsed: Parsed
  try {
    parsed = decodeJson(body, quoting)
  } catch (error) {
    return { reason: 'malformed-body', error: messageOf(error) }
  }
  const { json, numbers } = parsed
  const interpret = (checked: Validated): Awaitable<Decoded> => {
    if (!checked.valid) return { reason: 'invalid-payload', error: checked.problem + adviceOn(numbers.quoted[0]) }
    const misconverted = quoting === undefined ? misconvertedIn(checked.value, json, numbers) : []
    if (misconverted.length > 0) return decode(contract, body, new Set(misconverted))
    const rounded = roundedIn(checked.value, json, numbers)
    if (rounded === undefined) return { payload: checked.value }
    return { reason: 'invalid-payload', error: `the schema rounds a number${adviceOn(rounded)}` }
  }
  const checked = validate(contract, json)
  return checked instanceof Promise ? checked.then(interpret) : interpret(checked)
}

function adviceOn(number: string | undefined): string {
  if (number === undefined) return ''
  const shown = truncate(number, MAX_NUMBER_SHOWN)
  return `. A JavaScript number cannot hold ${shown}, so the schema gets it as a string. Take it with z.coerce.string() or z.coerce.bigint()`
}
