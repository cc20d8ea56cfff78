import type { Channel } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { copyJson, encodeJson, type Encoded } from '../contracts/json.js'
import { prune } from '../contracts/prune.js'
import { validate, type Validated } from '../contracts/validate.js'
import { equalsJson } from '../contracts/values.js'
import type { Awaitable } from '../support/sequencer.js'
import { messageOf } from '../support/text.js'
import type { Transport } from '../transport/spi/transport.js'
import { unsendable } from './errors.js'

/** A payload that its schema has accepted. */
export interface CheckedPayload {
  /** What leaves the process. */
  readonly body: Uint8Array
  /** The schema's output. */
  readonly value: unknown
}

/** A snapshot of the caller's payload, which may change before the send is under way. */
export function encodePayload(contract: Contract, payload: unknown, transport: Transport): Encoded {
  try {
    return encodeJson(payload, transport.capabilities.bodyCharset)
  } catch (cause) {
    throw unsendable('PAYLOAD_NOT_JSON', contract, messageOf(cause), cause)
  }
}

/**
 * Runs the schema, and leaves out the fields that it drops. Synchronous if the schema is, and changes nothing in the
 * payload.
 */
export function checkPayload(contract: Contract, given: Encoded, transport: Transport): Awaitable<CheckedPayload> {
  const sized = ({ body }: Encoded, value: unknown): CheckedPayload => {
    checkSize({ kind: contract.kind, contract: contract.name }, body, transport)
    return { body, value }
  }
  const accept = (checked: Validated): Awaitable<CheckedPayload> => {
    if (!checked.valid) throw unsendable('INVALID_PAYLOAD', contract, checked.problem, checked.cause)
    const { value } = checked
    if (equalsJson(value, given.json)) return sized(given, value)
    return prune(contract, given.json, value).then((json) => sized(encodePayload(contract, json, transport), value))
  }
  // The schema gets a copy, since some validators strip their input in place.
  const checked = validate(contract, copyJson(given.json))
  return checked instanceof Promise ? checked.then(accept) : accept(checked)
}

export function checkSize(
  { kind, contract }: Pick<Channel, 'kind' | 'contract'>,
  body: Uint8Array,
  { name, capabilities }: Transport,
): void {
  const limit = capabilities.maxBodyBytes[kind]
  if (body.length <= limit) return
  const problem = `the payload takes ${body.length} bytes and the limit on ${name} is ${limit}`
  throw unsendable('PAYLOAD_TOO_LARGE', { name: contract }, `${problem}. Store it elsewhere and send a reference`)
}
