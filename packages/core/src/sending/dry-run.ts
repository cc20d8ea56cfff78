import type { Contract } from '../contracts/contract.js'
import { checkChannel, checkDelay } from '../routing/refusals.js'
import type { Route } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Message } from '../transport/spi/message.js'
import { buildEnvelope, parseSendOptions, withCheckedHeaders } from './envelope.js'
import { checkPayload, snapshotOf } from './payload.js'

/** Makes the checks that a send makes before the middleware and the broker, and sends nothing. */
export async function dryRun(
  { channel, transport }: Route,
  contract: Contract,
  payload: unknown,
  given: unknown,
  runtime: Runtime,
): Promise<Message> {
  checkChannel(channel, transport)
  const snapshot = snapshotOf(contract, payload, transport)
  const options = parseSendOptions(contract, given, undefined)
  if (options.delayMs) checkDelay(channel, options.delayMs, transport)
  const checked = await checkPayload(contract, snapshot, transport)
  const message = buildEnvelope({ contract, payload: snapshot.json, options, origin: undefined }, checked, runtime)
  await checked.encode?.()
  return withCheckedHeaders(contract, message)
}
