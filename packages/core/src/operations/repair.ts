import type { Contract } from '../contracts/contract.js'
import { checkIdentifier } from '../contracts/metadata.js'
import { contractOfMessage, isChannel, typeIn } from '../contracts/shared-channel.js'
import { guess } from '../receiving/deliveries/identify.js'
import { readBody } from '../receiving/execution/read-body.js'
import { unsendable } from '../sending/errors.js'
import { encodePayload } from '../sending/payload.js'
import { hasCode } from '../support/errors.js'
import { messageOf } from '../support/text.js'
import { parseContentType, type Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'

/** A dead letter's message with another payload, checked as a send would check it. It keeps its id and its key. */
export async function repaired(
  whole: Contract,
  message: Message,
  payload: unknown,
  transport: Transport,
): Promise<Message> {
  const contract = contractOf(whole, message)
  const { body, value } = await encodePayload(contract, payload, transport)
  const key = identifierOf(contract, 'orderBy', value)
  const id = identifierOf(contract, 'id', value)
  const refusal = (what: string): Error =>
    unsendable(
      'INVALID_PAYLOAD',
      contract,
      `the corrected payload has another ${what} than its dead letter. Purge the letter, and send a new message with a new id`,
    )
  const original = (what: 'id' | 'orderBy'): Promise<string | undefined> =>
    originalOf(contract, what, message, transport)
  // Under its old id, the corrected message would not be recognised when its sender sends it too.
  if (id !== undefined && id !== message.id && (await original('id')) === message.id) throw refusal('id')
  // On an existing resource the producer may have chosen a key that has nothing to do with `orderBy`.
  const hasOtherKey = key !== undefined && key !== (message.key ?? key)
  if (hasOtherKey && (contract.existing === undefined || (await original('orderBy')) === message.key))
    throw refusal('key')
  const contentType = parseContentType(contract.codec?.contentType)
  return { ...message, key: message.key ?? key, contentType, contentEncoding: undefined, tombstone: undefined, body }
}

async function originalOf(
  contract: Contract,
  what: 'id' | 'orderBy',
  message: Message,
  { capabilities }: Transport,
): Promise<string | undefined> {
  try {
    return guess(contract, what, (await readBody(contract, message, capabilities.maxBodyBytes[contract.kind])).json)
  } catch (error) {
    if (hasCode(error, 'CODEC_UNAVAILABLE')) throw error
    return undefined
  }
}

function contractOf(whole: Contract, message: Message): Contract {
  const contract = contractOfMessage(whole, message)
  if (!isChannel(contract)) return contract
  const type = typeIn(contract, message)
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
