import type { Contract } from '../contracts/contract.js'
import { checkIdentifier } from '../contracts/metadata.js'
import { isChannel, typeIn } from '../contracts/shared-channel.js'
import { guess } from '../receiving/deliveries/identify.js'
import { unsendable } from '../sending/errors.js'
import { checkPayload, encodePayload } from '../sending/payload.js'
import { messageOf } from '../support/text.js'
import type { Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'

/** A dead letter's message with another payload, checked as a send would check it. It keeps its id and its key. */
export async function repaired(
  whole: Contract,
  message: Message,
  payload: unknown,
  transport: Transport,
): Promise<Message> {
  const contract = contractOf(whole, message)
  const { body, value } = await checkPayload(contract, encodePayload(contract, payload, transport), transport)
  const key = identifierOf(contract, 'orderBy', value)
  const id = identifierOf(contract, 'id', value)
  const refusal = (what: string): Error =>
    unsendable(
      'INVALID_PAYLOAD',
      contract,
      `the corrected payload has another ${what} than its dead letter. Purge the letter, and send a new message with a new id`,
    )
  // Under its old id, the corrected message would not be recognised when its sender sends it too.
  if (id !== message.id && guess(contract, 'id', message.body) === message.id) throw refusal('id')
  // On an existing resource the producer chose the key, whatever `orderBy` gives.
  if (key !== undefined && key !== (message.key ?? key) && contract.existing === undefined) throw refusal('key')
  return { ...message, key: message.key ?? key, contentType: undefined, body }
}

function contractOf(whole: Contract, message: Message): Contract {
  if (!isChannel(whole)) return whole
  const type = typeIn(whole, message)
  const contract = Object.values(whole.types).find((each) => each.type === type)
  if (contract !== undefined) return contract
  const problem = type === whole.name ? 'the message names no type' : `the channel has no type ${JSON.stringify(type)}`
  throw unsendable('INVALID_PAYLOAD', whole, `${problem}, so no schema can check its payload`)
}

function identifierOf(contract: Contract, what: 'id' | 'orderBy', value: unknown): string | undefined {
  try {
    return contract[what] && checkIdentifier(contract[what](value), what === 'id' ? what : 'key from orderBy')
  } catch (cause) {
    throw unsendable('INVALID_METADATA', contract, messageOf(cause), cause)
  }
}
