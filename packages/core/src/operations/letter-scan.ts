import type { ParkedKeys } from '../storage/parking.js'
import type { DeadLetterQueue } from '../transport/spi/dead-letters.js'
import type { Harness } from '../transport/spi/harness.js'
import type { OpenLetter } from './dead-letter.js'

export type OpenQueue = Pick<DeadLetterQueue, 'scan' | 'requeue'>

/** A subscription's dead letters on its broker, and then those that park their keys in the store. */
export async function* scanLetters(
  queue: OpenQueue,
  parkedKeys: ParkedKeys | undefined,
  harness: Harness | undefined,
): AsyncGenerator<readonly OpenLetter[]> {
  // The store's scan begins first, or it would also show a letter that was redriven from the broker and failed again.
  const parkedPages = parkedKeys?.letters()[Symbol.asyncIterator]()
  let next = await parkedPages?.next()
  for await (const page of queue.scan()) {
    yield page.map((letter) => {
      const remove = (): Promise<boolean> => letter.remove().then(() => true)
      return { message: letter.message, remove, redrive: (message) => queue.requeue(message).then(remove) }
    })
  }
  for (; next !== undefined && next.done !== true; next = await parkedPages?.next()) {
    yield next.value.map((letter) => {
      const gone = (done: boolean): boolean => {
        harness?.unparked?.(letter.message.failure)
        return done
      }
      const { message, parked } = letter
      return {
        message,
        parked,
        remove: () => letter.remove().then(gone),
        redrive: (...again) => letter.resume(...again).then(gone),
      }
    })
  }
}
