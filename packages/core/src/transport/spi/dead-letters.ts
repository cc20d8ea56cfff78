import type { Failure, Message, ReceivedMessage } from './message.js'

/** A dead letter in the middle of a scan. */
export interface StoredLetter {
  /** For a letter that the broker moved itself, the adapter makes up a `failure` whose `ref` is the same in each scan. */
  readonly message: ReceivedMessage & { readonly failure: Failure }
  /** Deletes the letter for good. Called before the scan's next page, for several letters at once. */
  remove(): Promise<void>
}

/** One subscription's dead letters. The core retries nothing here except `write`. */
export interface DeadLetterQueue {
  /** Resolves only when the broker has stored the letter, whatever its size. It must reject if the queue is gone. */
  write(letter: Message & { readonly failure: Failure }): Promise<void>
  /**
   * Yields each letter that was there at the start once, in pages of bounded size, oldest first where the broker can.
   * It ends though new letters keep coming. However it ends, letters that were not removed stay and show in the next.
   */
  scan(): AsyncIterable<readonly StoredLetter[]>
  /**
   * Stores the message for this subscription alone, behind those of its key that already wait. The broker's
   * deduplication must not swallow it. A `WaybillError` with the code `SEND_REFUSED` says that the broker has
   * refused this message: the redrive goes on with the other letters. Any other failure ends it.
   */
  requeue(message: Message): Promise<void>
}
