import type { DeadLetterQueue, Failure, Message, Subscription } from '@waybill/core/transport'
import type { Aws } from './aws.js'
import type { Directory } from './directory.js'
import { letterEntry, requeuedEntry, type Entry } from './entries.js'
import { deadLetterName, liveName } from './names.js'
import { Queue } from './queue.js'
import { Scan } from './scan.js'
import type { Sender } from './sender.js'

type Letter = Message & { readonly failure: Failure }

export interface DeadLetterParts {
  readonly aws: Aws
  readonly directory: Directory
  readonly sender: Sender
  /** The scans that are under way, for the connection to end when it closes. */
  readonly scans: Set<Scan>
}

export function sqsDeadLetters(
  { aws, directory, sender, scans }: DeadLetterParts,
  { name, channel: { ordered } }: Subscription,
): DeadLetterQueue {
  const { maxMessageBytes } = aws.settings
  const queueName = deadLetterName(name, ordered)
  const entryOf = (letter: Letter): Entry => letterEntry(letter, ordered, maxMessageBytes)
  // Every try has the same deduplication id.
  const storePersistently = (queue: string, entry: Entry): Promise<void> =>
    aws.persist(() => sender.store(queue, entry))
  return {
    write: (letter) => sender.store(queueName, entryOf(letter)),
    requeue: (message) => storePersistently(liveName(name, ordered), requeuedEntry(message, ordered, maxMessageBytes)),
    async *scan() {
      const queue = new Queue(aws, await directory.queueUrl(queueName), ordered)
      // What a foreign letter lacks is left out of its copy's metadata too.
      const scan = new Scan(queue, (letter) => storePersistently(queueName, entryOf(letter as Letter)))
      scans.add(scan)
      try {
        yield* scan.pages()
      } finally {
        await scan.close()
        scans.delete(scan)
      }
    },
  }
}
