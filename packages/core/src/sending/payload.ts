import type { Contract } from '../contracts/contract.js'
import { cloneJson, copyForCodec } from '../contracts/copy.js'
import { encodeJson } from '../contracts/json.js'
import { prune } from '../contracts/prune.js'
import { validate, type Validated } from '../contracts/validate.js'
import { equalsJson, forEachValue } from '../contracts/values.js'
import type { Awaitable } from '../support/sequencer.js'
import { messageOf } from '../support/text.js'
import type { Transport } from '../transport/spi/transport.js'
import { checkSize, encodeWithCodec } from './body.js'
import { unsendable } from './errors.js'

/** A copy of the caller's payload, which may change before the send is under way. */
export interface Snapshot {
  /** It shares nothing with the caller's object. */
  readonly json: unknown
  /** Absent with a codec, which gets only what the schema has accepted. */
  readonly body?: Uint8Array
}

/** A payload that its schema has accepted. */
export interface CheckedPayload {
  /** What leaves the process. With a codec it is empty, and `encode` makes it. */
  readonly body: Uint8Array
  /** The schema's output. */
  readonly value: unknown
  readonly encode?: () => Promise<Uint8Array>
}

const NO_BYTES = new Uint8Array()

export function snapshotOf(contract: Contract, payload: unknown, transport: Transport): Snapshot {
  const hasCodec = contract.codec !== undefined
  try {
    return hasCodec ? { json: copyForCodec(payload) } : encodeJson(payload, transport.capabilities.bodyCharset)
  } catch (cause) {
    throw unsendable(hasCodec ? 'PAYLOAD_NOT_ENCODED' : 'PAYLOAD_NOT_JSON', contract, messageOf(cause), cause)
  }
}

/** What a send takes of the send buffer. For a codec's payload it is an estimate. */
export function bytesOf({ json, body }: Snapshot): number {
  if (body !== undefined) return body.length
  let bytes = 0
  forEachValue(json, (value) => {
    bytes += typeof value === 'string' ? value.length : ArrayBuffer.isView(value) ? value.byteLength : 8
  })
  return bytes
}

/**
 * Runs the schema, and leaves out the fields that it drops. Synchronous if the schema is, and changes nothing in the
 * payload.
 */
export function checkPayload(contract: Contract, given: Snapshot, transport: Transport): Awaitable<CheckedPayload> {
  // The schema gets a copy, since some validators strip their input in place.
  const checked = validate(contract, contract.codec === undefined ? cloneJson(given.json) : copyForCodec(given.json))
  if (!(checked instanceof Promise)) return accept(contract, given, transport, checked)
  return checked.then(accept.bind(undefined, contract, given, transport))
}

function accept(
  contract: Contract,
  given: Snapshot,
  transport: Transport,
  checked: Validated,
): Awaitable<CheckedPayload> {
  if (!checked.valid) throw unsendable('INVALID_PAYLOAD', contract, checked.problem, checked.cause)
  const { value } = checked
  return equalsJson(value, given.json)
    ? ready(contract, given, value, transport)
    : pruned(contract, given, value, transport)
}

async function pruned(
  contract: Contract,
  given: Snapshot,
  value: unknown,
  transport: Transport,
): Promise<CheckedPayload> {
  const json = await prune(contract, given.json, value)
  return ready(contract, snapshotOf(contract, json, transport), value, transport)
}

function ready(
  contract: Contract,
  { json, body = NO_BYTES }: Snapshot,
  value: unknown,
  transport: Transport,
): CheckedPayload {
  const { codec } = contract
  if (codec !== undefined)
    return { body, value, encode: encodeWithCodec.bind(undefined, contract, codec, json, transport) }
  checkSize({ kind: contract.kind, contract: contract.name }, { body }, transport)
  return { body, value }
}

/** All of a send's work on its payload, for callers that need no order and do not wait for a codec. */
export async function encodePayload(
  contract: Contract,
  payload: unknown,
  transport: Transport,
): Promise<CheckedPayload> {
  const { body, value, encode } = await checkPayload(contract, snapshotOf(contract, payload, transport), transport)
  return { body: (await encode?.()) ?? body, value }
}
