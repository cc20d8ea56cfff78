import type { DeadLetter } from '@waybill/core'
import { decodedBodyOf, hexOf, type LetterQueue } from '@waybill/operator'
import { isUtf8 } from 'node:buffer'
import type { BodyView } from '../../protocol.js'

const MAX_DUMPED_BYTES = 1024

/** Turns the bodies of one subscription's letters into text, through their codec if they have one. */
export class BodyReader {
  /** Once a codec's registry has failed, no other body waits for it, since a read may hold the queue meanwhile. */
  unavailable: Error | undefined

  constructor(private readonly queue: LetterQueue) {}

  async read(letter: DeadLetter): Promise<BodyView> {
    if (letter.tombstone) return { form: 'none', text: '' }
    const { payload, payloadError: problem } =
      this.unavailable === undefined
        ? await decodedBodyOf(this.queue, letter, (error) => (this.unavailable = error))
        : { payloadError: this.unavailable.message }
    if (payload !== undefined) return { form: 'decoded', text: JSON.stringify(payload) }
    const { body } = letter
    if (isUtf8(body)) return { form: 'text', text: new TextDecoder().decode(body), problem }
    return { form: 'hex', text: hexOf(Buffer.from(body.subarray(0, MAX_DUMPED_BYTES))).join('\n'), problem }
  }
}
