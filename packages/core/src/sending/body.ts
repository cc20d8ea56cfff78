import { isUtf8 } from 'node:buffer'
import { isUint8Array } from 'node:util/types'
import type { Channel } from '../contracts/channel.js'
import type { Codec } from '../contracts/codec.js'
import type { Contract } from '../contracts/contract.js'
import { hasCode } from '../support/errors.js'
import { messageOf } from '../support/text.js'
import { isBmpText, isTextType, type Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'
import { unsendable } from './errors.js'

type Content = Pick<Message, 'body' | 'contentType'>

/** One call of the codec. It rejects with `CODEC_UNAVAILABLE` if another call may succeed. */
export async function encodeWithCodec(
  contract: Contract,
  codec: Codec,
  payload: unknown,
  transport: Transport,
): Promise<Uint8Array> {
  const { name, kind } = contract
  let body: Uint8Array
  try {
    const result = codec.encode(payload, { contract: name, maxBytes: transport.capabilities.maxBodyBytes[kind] })
    // A synchronous codec may use its buffer again in the next call, so the bytes are copied before any wait.
    const bytes: unknown = isUint8Array(result) ? result : await result
    if (!isUint8Array(bytes)) throw new Error(`encode gave ${typeof bytes} in place of a Uint8Array`)
    body = Buffer.from(bytes)
  } catch (cause) {
    const problem = messageOf(cause).replace(/\.$/, '')
    throw hasCode(cause, 'CODEC_UNAVAILABLE')
      ? unsendable('CODEC_UNAVAILABLE', contract, `its codec is unavailable: ${problem}`, cause)
      : unsendable('PAYLOAD_NOT_ENCODED', contract, `its codec refused the payload: ${problem}`, cause)
  }
  checkSize({ kind, contract: name }, { body, contentType: codec.contentType }, transport)
  return body
}

export function checkSize(
  { kind, contract }: Pick<Channel, 'kind' | 'contract'>,
  content: Content,
  transport: Transport,
): void {
  if (fitsOn(transport, kind, content)) return
  const { body } = content
  const limit = transport.capabilities.maxBodyBytes[kind]
  const size = body.length > limit ? `${body.length} bytes` : `${base64Length(body)} bytes as base64`
  const problem = `the payload takes ${size} and the limit on ${transport.name} is ${limit}`
  throw unsendable('PAYLOAD_TOO_LARGE', { name: contract }, `${problem}. Store it elsewhere and send a reference`)
}

/** A broker that takes only text carries any other body as base64. */
export function fitsOn({ capabilities }: Transport, kind: Channel['kind'], { body, contentType }: Content): boolean {
  const limit = capabilities.maxBodyBytes[kind]
  if (body.length > limit) return false
  if (capabilities.bodyCharset === 'unicode' || base64Length(body) <= limit) return true
  return isTextType(contentType) && isUtf8(body) && isBmpText(Buffer.from(body).toString())
}

function base64Length({ length }: Uint8Array): number {
  return 4 * Math.ceil(length / 3)
}
