import { channelOf } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { validate } from '../contracts/validate.js'
import { checkChannel, checkDelay } from '../runtime/refusals.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Message } from '../transport/message.js'
import { encodePayload, parseSendOptions, seal, withSoundHeaders } from './envelope.js'

/** Refuses all that a send would refuse before middleware and the broker, and sends nothing. */
export async function rehearse(
  contract: Contract,
  payload: unknown,
  given: unknown,
  runtime: Runtime,
): Promise<Message> {
  const { namespace, transport } = runtime
  const channel = channelOf(contract, namespace)
  checkChannel(channel, transport)
  const { body, json } = encodePayload(contract, payload, transport)
  const options = parseSendOptions(contract, given, undefined)
  if (options.delayMs) checkDelay(channel, options.delayMs, transport)
  const message = seal({ contract, body, options, origin: undefined }, await validate(contract, json), runtime)
  return withSoundHeaders(contract, message)
}
