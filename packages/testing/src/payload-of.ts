import type { Contract } from '@waybill/core'
import { contractOfMessage, ignore, readBody, wholeOf, type Message } from '@waybill/core/internal'
import type { SendCall } from './send-calls.js'

/** More than any broker takes, and little enough that a body which expands without end is refused. */
const MAX_BYTES = 64 * 2 ** 20

/**
 * What the contract's schema gets for a message, or `undefined` if its body is malformed. The kit cannot wait for an
 * asynchronous codec, so it then shows what the `call` was given.
 */
export function payloadOf(contract: Contract, message: Message, call: SendCall | undefined): unknown {
  const own = contractOfMessage(wholeOf(contract), message)
  try {
    const parsed = readBody(own, message, MAX_BYTES)
    if (!(parsed instanceof Promise)) return parsed.json
    parsed.catch(ignore)
  } catch {
    // A codec that is unavailable throws too, and then the call still tells.
  }
  return call?.contract.codec === own.codec ? call?.payload : undefined
}
