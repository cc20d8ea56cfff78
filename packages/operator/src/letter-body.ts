import type { Contract, DeadLetter, DeadLetters, Transport } from '@waybill/core'
import { contractOfMessage, messageOf } from '@waybill/core/internal'
import { hasCode, repaired } from '@waybill/core/operating'
import { fromJson, toJson } from './json-form.js'

const HEX_WIDTH = 16

/** One subscription's dead letters, with what it takes to read and correct their bodies. */
export interface LetterQueue {
  /** For a channel, the whole of it. */
  readonly contract: Contract
  readonly transport: Transport
  readonly letters: DeadLetters
}

/** A body that cannot be read as it is: its payload as JSON, or why there is none. */
export interface DecodedBody {
  readonly payload?: unknown
  readonly payloadError?: string
}

/** Empty for plain JSON. `onUnavailable` is told if the fault lies with the codec's registry, and not with the body. */
export async function decodedBodyOf(
  queue: LetterQueue,
  letter: DeadLetter,
  onUnavailable?: (error: Error) => void,
): Promise<DecodedBody> {
  const contract = contractOfMessage(queue.contract, letter)
  if (contract.codec === undefined && letter.contentEncoding === undefined) return {}
  try {
    return { payload: toJson(contract, await queue.letters.decode(letter)) }
  } catch (error) {
    if (hasCode(error, 'CODEC_UNAVAILABLE')) onUnavailable?.(error)
    return { payloadError: messageOf(error) }
  }
}

/** The payload that an operator's JSON stands for. Each type of a channel may have its own codec. */
export function payloadFor({ contract }: LetterQueue, letter: DeadLetter, json: unknown): unknown {
  return fromJson(contractOfMessage(contract, letter), json)
}

/** Rejects as a redrive of the letter with this JSON as its payload would. It changes nothing. */
export async function checkRepair(queue: LetterQueue, letter: DeadLetter, json: unknown): Promise<void> {
  const { id, type = queue.contract.name, key, headers, contentType, contentEncoding, tombstone, body } = letter
  const message = { id, type, key, headers, contentType, contentEncoding, tombstone, body, source: '', sentAt: 0 }
  await repaired(queue.contract, message, payloadFor(queue, letter, json), queue.transport)
}

/** The message of a repair's refusal, without the words that begin every error of a send. */
export function withoutSendPrefix(message: string): string {
  return message.replace(/^Cannot send ".*?": /, '')
}

/** A body's content type and compression, for people. `undefined` for plain JSON. */
export function describeContent({ contentType, contentEncoding }: DeadLetter): string | undefined {
  return [contentType, contentEncoding].filter(Boolean).join(', ') || undefined
}

/** The lines of a hex dump. */
export function hexOf(body: Buffer): string[] {
  return Array.from({ length: Math.ceil(body.length / HEX_WIDTH) }, (_, row) => {
    const bytes = body.subarray(row * HEX_WIDTH, (row + 1) * HEX_WIDTH)
    const hex = bytes.toString('hex').replace(/../g, '$& ')
    return `${hex.padEnd(3 * HEX_WIDTH)} ${bytes.toString('latin1').replace(/[^ -~]/g, '.')}`
  })
}
